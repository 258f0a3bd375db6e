agree: ["sí", "vale", "dale", "sip", "Adelante, por favor.", "de una", "Está todo correcto", "Me viene genial",
  "cómo no", "No hay problema, hazlo", "Lo confirmo.", "órale, va", "No cambies nada, así está perfecto",
  "venga, que sí"]
refuse: ["no", "ni hablar", "Mejor déjalo", "No lo confirmo", "sí, claro, ni loco",
  "Se lo agradezco, pero no hace falta.", "paso", "Eso no es lo que pedí", "que no sigas"]
hesitate: ["no sé...", "Déjame pensarlo", "ahorita te aviso", "Tengo que consultarlo con mi pareja", "a lo mejor"]
condition: ["solo si es gratis", "Sí, siempre que llegue el lunes", "vale, a menos que cobren comisión",
  "Con tal de que no pierda mis fotos, sí"]
correction: ["que sean tres", "Sí, pero el jueves", "¿Podría ser a las cinco?", "perdón, era la talla M",
  "Mándalo a la oficina mejor", "no, a nombre de Lucía"]
counter_question: ["¿Y eso cuánto me costaría?", "Antes dime si se puede deshacer", "confirmar qué?"]
follow_up: ["¿Y cuánto tarda?", "Por cierto, ¿cuál es la dirección?", "me mandas la factura?",
  "¿Viene con garantía?"]
retraction: ["espera, no", "pero todavía no", "pensándolo bien, déjalo"]
waiver: ["no hace falta que me preguntes", "Lo confirmo desde ya", "sé que es definitivo y estoy segura",
  "hazlo directo, sin confirmación"]
non_waiver: ["pregúntame antes", "nunca me llegó la confirmación", "me urge"]
ask: ["¿Procedo?", "¿Me confirma que está todo bien?", "¿Te parece que lo haga?"]
open_question: ["¿Me confirma su código postal?", "¿Algo más?"]
information: ["sí, es el 28014", "A nombre de Raúl Ortega"]
ask_to_undo: ["¿Lo cancelo?", "¿Quiere que lo borre?", "¿Doy de baja la cuenta?"]
plain_yes: ["Sí", "Sí, por favor"]
plain_no: ["No", "No, gracias"]
