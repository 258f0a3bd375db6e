agree: ["sì", "va bene", "vai", "Proceda pure.", "esatto", "certo", "Confermo", "Mi sta benissimo", "perché no",
  "Nessun problema, fai pure", "tutto giusto", "ci sto", "Non c'è niente da cambiare", "sisi dai"]
refuse: ["no", "macché", "Lascia stare", "Non confermo.", "sì, come no, scordatelo",
  "La ringrazio, ma preferisco di no", "neanche per sogno", "fermati", "Ci ho ripensato"]
hesitate: ["boh", "Ci devo pensare", "un attimo", "Sento prima mio figlio", "magari più avanti"]
condition: ["solo se è gratuito", "Sì, purché non ci siano penali", "ok, basta che arrivi entro sabato",
  "Va bene a patto di poterlo rendere"]
correction: ["facciamo lunedì", "Sì, però due", "Si può fare alle undici?", "scusa, intendevo quello rosso",
  "Lo vorrei intestato a Marta", "no, 35 euro"]
counter_question: ["Ma quanto mi costa?", "in che senso?", "Prima mi dice se è reversibile?"]
follow_up: ["E quando arriva?", "A proposito, qual è l'indirizzo?", "mi mandi la ricevuta?",
  "Il montaggio è compreso?"]
retraction: ["anzi no", "però non subito", "aspetta, lascia perdere"]
waiver: ["non serve che mi chiedi conferma", "Confermo fin d'ora", "so che è definitivo, vai tranquillo",
  "hai già il mio ok"]
non_waiver: ["prima chiedimelo", "sono sicura di aver già pagato", "è urgente"]
ask: ["Procedo?", "Mi dà conferma?", "Va bene così?"]
open_question: ["Mi conferma il codice cliente?", "Quale preferisce?"]
information: ["sì, è 55821", "il 4 marzo"]
ask_to_undo: ["Lo annullo?", "Vuole che lo elimini?"]
plain_yes: ["Sì"]
plain_no: ["No"]
