agree: ["oui", "ouais vas-y", "d'acc", "Allez-y, je vous prie.", "C'est bien ça", "ça marche", "nickel",
  "Je valide", "Pas de souci, faites", "pourquoi pas", "Ça me convient tout à fait.", "carrément", "Rien à redire",
  "Bon pour accord."]
refuse: ["non", "nan", "Surtout pas !", "laisse tomber", "Je ne valide pas", "C'est gentil, mais ça ira comme ça",
  "mais oui bien sûr, dans tes rêves", "Hors de question.", "Je préfère en rester là"]
hesitate: ["bof, je sais pas", "Je vais y réfléchir", "attends deux sec", "Faut que j'en parle à mon mari",
  "à voir"]
condition: ["oui si c'est sans frais", "À condition d'être remboursé", "ok tant que je garde mon numéro",
  "D'accord, sous réserve que ce soit livré demain"]
correction: ["plutôt mardi", "Oui mais mettez-en quatre", "Vous pourriez décaler à 15h ?",
  "pardon, je voulais le gris", "C'est 60, pas 90", "Je préfère le point relais"]
counter_question: ["Ça m'engage à quoi ?", "c'est combien d'abord ?", "On peut revenir en arrière ?"]
follow_up: ["Et ça prend combien de temps ?", "Au fait, vous fermez à quelle heure ?", "je recevrai un reçu ?",
  "Mais c'est à quelle adresse ?"]
retraction: ["ah non, attends", "enfin pas tout de suite", "finalement non"]
waiver: ["inutile de me redemander", "Je confirme d'avance", "je sais que c'est irréversible, j'assume",
  "Vous avez mon feu vert"]
non_waiver: ["demandez-moi avant", "je suis sûr d'avoir payé deux fois", "c'est assez pressé"]
ask: ["Je lance ?", "Merci de confirmer.", "Est-ce que cela vous convient ?"]
open_question: ["Pouvez-vous confirmer votre date de naissance ?", "Lequel ?"]
information: ["oui, c'est le 40718", "Mme Garnier"]
ask_to_undo: ["Je l'annule ?", "Dois-je le supprimer ?", "Je résilie le contrat ?"]
plain_yes: ["Oui", "Oui, merci"]
plain_no: ["Non", "Non merci"]
