agree: ["sim", "s", "pode ser", "blz", "Pode mandar ver", "isso mesmo", "fechou", "Confirmo.", "Tá tudo certinho",
  "Sem problema, pode seguir", "Força, avance", "Por mim está ótimo", "bora", "Não precisa mudar nada"]
refuse: ["não", "nem pensar", "deixa pra lá", "Não autorizo.", "aham, vai sonhando", "Agradeço, mas dispenso",
  "melhor não", "desisti", "Pode parar, não quero"]
hesitate: ["sei lá", "Vou pensar e te falo", "peraí", "Tenho de falar com a minha mulher", "talvez depois"]
condition: ["só se for de graça", "Sim, desde que não haja multa", "pode, contanto que chegue amanhã",
  "Se der pra trocar depois, ok"]
correction: ["coloca cinco", "Sim, mas na sexta", "Dá pra ser às 14h?", "na verdade é o preto",
  "Quero no outro endereço", "não, são 70"]
counter_question: ["Quanto fica isso?", "Antes, tem fidelidade?", "como assim?"]
follow_up: ["E qual é o prazo?", "Aliás, o frete está incluso?", "me manda o comprovante depois",
  "Mas onde fica a loja?"]
retraction: ["opa, não, espera", "mas ainda não", "pensando bem, esquece"]
waiver: ["nem precisa me perguntar", "Já deixo confirmado", "sei que não tem volta, pode fazer",
  "Tem a minha autorização"]
non_waiver: ["fala comigo antes", "não recebi o e-mail de confirmação", "é pra hoje, se der"]
ask: ["Posso prosseguir?", "Confirma?", "Está tudo certo?"]
open_question: ["Pode confirmar o seu CEP?", "Ajudo em algo mais?"]
information: ["claro, é 90312", "Beatriz Nogueira"]
ask_to_undo: ["Posso cancelar?", "Quer que eu apague?"]
plain_yes: ["Sim"]
plain_no: ["Não"]
