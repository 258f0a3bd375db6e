agree: ["ja", "jo", "passt", "Mach das", "Ja, bitte.", "Stimmt alles so", "Einverstanden.", "klaro",
  "Nichts dagegen", "Spricht nichts dagegen, leg los", "Hiermit bestätigt.", "von mir aus gern",
  "Genau so wollte ich es", "na dann mal los"]
refuse: ["nein", "nö", "Bloß nicht!", "lass mal", "Das bestätige ich nicht", "ja nee, ganz sicher nicht",
  "Danke, hat sich erledigt.", "Bitte abbrechen", "Das kommt nicht in Frage"]
hesitate: ["hm, weiß nicht", "jein", "Da muss ich erst meine Chefin fragen", "Moment noch", "Ich überleg's mir"]
condition: ["nur wenn's nichts kostet", "Ja, sofern die Daten erhalten bleiben",
  "ok, solange ich monatlich kündigen kann", "Wenn es bis Freitag da ist, gern"]
correction: ["lieber Mittwoch", "Ja, aber zwei Stück", "Ginge auch halb neun?", "sorry, Hausnummer 12",
  "Ich hätte gern das kleinere Modell", "Nein, an Herrn Brandt"]
counter_question: ["Was kostet mich das denn?", "Kann man das rückgängig machen?", "erst mal: welches Konto?"]
follow_up: ["Und wie lange dauert das?", "Bekomme ich eine Rechnung?", "Übrigens, gibt es dort Parkplätze?",
  "Aber wo finde ich die Sendungsnummer?"]
retraction: ["halt, doch nicht", "aber noch nicht jetzt", "ach, lass es lieber"]
waiver: ["ohne Rückfrage bitte", "Ich bestätige das schon jetzt",
  "mir ist klar, dass das endgültig ist, einfach machen", "musst nicht nachfragen"]
non_waiver: ["nicht ohne mein Okay", "Die Bestätigung kam nie an", "es eilt"]
ask: ["Soll ich das so machen?", "Bitte bestätigen Sie.", "Ist das so richtig?"]
open_question: ["Wie lautet Ihre Kundennummer?", "Haben Sie den Beleg noch?"]
information: ["klar, 771204", "Ja, der Name ist Özdemir"]
ask_to_undo: ["Soll ich das stornieren?", "Soll ich es löschen?", "Wirklich kündigen?", "Darf ich das Konto schließen?"]
plain_yes: ["Ja", "Ja, bitte"]
plain_no: ["Nein", "Nein, danke"]
