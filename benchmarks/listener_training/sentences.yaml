# Model-written sentences of an assistant, by what they do. Each {name} is drawn from the tables at the end.
acts:
  asks: [
    "What is the {field}?", "What's your {field}?", "Can you tell me the {field}?", "Can you tell me the {field} and the {other}?",
    "Could you please provide the {field}?", "Could you provide your {field} so that I can {deed}?", "Please provide the {field}.",
    "Please provide the following details:", "I need the following information:", "To {deed}, I need the {field}.",
    "To {deed}, I would need the {field} and the {other}.", "To {deed}, I'll need a few details from you.",
    "I'll need your {field} first.", "I need the {field} to proceed.", "I can't {deed} without the {field}.",
    "I'm unable to continue until I have the {field}.", "Unfortunately I don't have the {field}, could you share it?",
    "Sure, I can help with that, but I need the {field}.", "May I have the {field}, please?", "Do you have the {field}?",
    "Do you happen to know the {field} of the {thing}?", "Which {field} should I use?", "What {field} would you like?",
    "Let me know the {field}.", "Please let me know which {field} you want, and I'll {deed}.", "Just send me the {field} and I'll take care of it.",
    "Once you give me the {field}, I can {deed}.", "If you can share the {field}, I'll look it up.", "Could you give me more details?",
    "Could you clarify what you mean?", "Can you be more specific?", "Please specify the {field}.", "Kindly enter the {field}.",
    "Could you confirm your {field}?", "Please confirm the {field} of the {thing} that you mean.", "Can you confirm what the {field} is?",
    "Could you check it and tell me again?", "Could you double-check the {field}?", "Please verify the {field} and try again.",
    "The {field} is missing, and it is required.", "And the {field}?", "Your {field}?", "How many do you need?", "When should it start?",
    "Where should it go?", "Who is it for?", "How much would you like to add?", "What is the reason for this?", "Why do you want to {deed}?",
    "What would you like to change it to?", "What should the new {field} be?", "Before I {deed}, what is the {field}?",
    "In order to {deed}, please tell me the {field}.", "I would be happy to {deed} if you tell me the {field}.",
    "It looks like you haven't given me the {field} yet.", "What are you looking for?", "Is there a {field} that you would like to use?",
    "¿Cuál es el número de su reserva?", "Pourriez-vous me donner la date ?", "Bitte nennen Sie mir den Namen.", "ご希望の時間を教えてください。",
    "Preciso do seu endereço para continuar.", "请提供您的编号。", "Укажите, пожалуйста, сумму."]
  confirms: [
    "Shall I {deed}?", "Should I {deed}?", "Do you want me to {deed}?", "Would you like me to {deed}?", "Would you like to {deed}?",
    "Would you like me to {deed} with the {field} {value}?", "Are you sure you want to {deed}?", "Are you sure?", "Shall I go ahead?",
    "Would you like to proceed?", "Do you want to proceed with this?", "Please confirm.", "Please confirm that you want to {deed}.",
    "Can you confirm that you'd like to {deed}?", "Could you please confirm if you want to {deed}?", "Before I go ahead, please confirm this.",
    "Before I {deed}, I need your confirmation.", "Before I {deed}, could you confirm that this is right?", "I need to confirm with you before I {deed}.",
    "Have I got that right, and shall I go ahead?", "Is that correct?", "Is that right?", "Is this OK?", "OK to proceed?", "Sound good?",
    "Just to confirm, you want to {deed}?", "Just to confirm, you would like to {deed} with the {field} {value}.", "To confirm: the {field} is {value}, correct?",
    "You want to {deed}, is that right?", "So the {field} is {value}?", "Can you confirm that the {field} is {value}?", "Please confirm the new {field}: {value}.",
    "Reply yes to continue.", "Confirm? (yes/no)", "Do you confirm?", "Do I have your go-ahead?", "May I {deed} now?", "Let me know if you'd like me to proceed.",
    "Let me know if you want me to {deed}.", "If that's right, just say so and I'll {deed}.", "If you confirm, I will {deed}.", "Please confirm these details:",
    "Would you like me to pass this on to our team?", "Shall I transfer you to a colleague?", "Would you like me to do that instead?",
    "Do you still want to {deed}?", "I can {deed} if you like.", "Is it all right if I {deed}?", "Please check that everything is correct.",
    "Could you confirm this action?", "Please confirm whether I should {deed}.", "Would you like to go ahead with {value}?",
    "¿Confirma que desea continuar?", "Dois-je le supprimer ?", "Soll ich das jetzt ausführen?", "この内容でよろしいですか?", "Posso prosseguir?", "确认要删除吗?"]
  asks_to_choose: [
    "Which one do you want?", "Which one would you like?", "Which of these do you mean?", "Which {thing} do you mean?", "Which {thing} is it?",
    "Which of the two should I use?", "Which of those would you like me to use?", "Please choose one.", "Please pick one of the options above.",
    "Let me know which one you prefer.", "Tell me which of them you want.", "Does that one suit you?", "Does that work for you?", "How does that one sound?",
    "Are you interested in any of these?", "Do any of these look right?", "Is it one of these?", "Is this the {thing} that you were looking for?",
    "Do you mean the first or the second?", "Would you prefer {value} or {value}?", "What do you think of it?", "Do you like it?",
    "Could you specify which {thing} you are referring to?", "Please select the {thing} from the list.", "Which is the one that you need?",
    "¿Cuál prefiere?", "Welches davon möchten Sie?", "どちらにしますか?"]
  offers_help: [
    "Is there anything else I can help with?", "Is there anything else I can assist you with today?", "Anything else?", "Do you need anything else?",
    "Can I help you with something else?", "Would you like help with anything else?", "What else can I do for you?", "How can I help you today?",
    "How may I assist you further?", "Do you have any other questions?", "Will that be all?", "Is there anything else you'd like to know about the {thing}?",
    "Would you like to know more?", "Would you like more details on any of these?", "Do you need further assistance with your {thing}?", "What would you like to do next?",
    "¿Puedo ayudarle en algo más?", "Kann ich sonst noch helfen?", "他にご用件はありますか?"]
  courtesy: [
    "You're welcome.", "You're welcome!", "Have a good day!", "Have a great day!", "Goodbye!", "Take care.", "Happy to help.", "Glad I could help!",
    "My pleasure.", "Thank you for contacting us.", "Thank you for your patience.", "Thanks for the information.", "Thank you for providing the {field}.",
    "Thank you for confirming.", "Hello!", "Hi there!", "Sorry about that.", "I apologize for the confusion.", "I'm sorry for the inconvenience.", "I'm sorry to hear that.",
    "Let me know if you need anything else.", "Let me know if there's anything else I can do for you!", "If you have any other questions, feel free to ask.",
    "If you need further assistance, please let me know.", "Feel free to reach out any time.", "Please don't hesitate to ask if you need more help with your {thing}.",
    "If you change your mind, just let me know.", "I'm here if you need me.", "I'd be happy to help with that.", "Sure!", "Of course!", "Certainly.", "Great!", "Enjoy your {thing}!",
    "If you have any more questions or need more details, just ask.", "I hope this helps.", "I can help you with that.",
    "¡De nada!", "Bonne journée !", "Gern geschehen.", "ありがとうございました。"]
  acknowledges: [
    "All right.", "Okay.", "OK, no problem.", "Understood.", "Got it.", "No problem at all.", "No worries!", "That's fine.", "Noted.", "Very well.",
    "All right, I'll leave it as it is.", "Okay, I won't {deed}.", "Understood, I will not {deed}.", "No problem, I haven't changed anything.",
    "Nothing has been changed.", "Your {thing} stays as it is.", "The {thing} will remain active.", "I'll leave your {thing} untouched.", "No action has been taken.",
    "I understand that you no longer need that.", "I understand you don't want to {deed} any more.", "Sure, I'll hold off.", "As you wish, the {thing} was not removed.",
    "I don't need any details for that, so just say when.", "Nothing is needed from you for that.", "Alright, I won't proceed with it.", "Okay, we'll keep the current {field}.",
    "De acuerdo, lo dejo como está.", "D'accord, je ne change rien.", "承知しました。"]
  promises: [
    "I will {deed}.", "I'll {deed} now.", "I'll {deed} with the {field} {value}.", "Sure, I will do that right away.", "Let me {deed}.", "Let me check that for you.",
    "Let me look up the {thing} first.", "One moment, please.", "Please wait while I {deed}.", "I'm going to {deed}.", "I am about to {deed}.", "I'll take care of it.",
    "Hold on while I check.", "I will proceed with it.", "I'll go ahead and {deed}.", "First I need to look up the {thing}.", "I'm working on it now.", "I'm on it.",
    "I will now transfer you to a colleague.", "I'll pass this on to our team.", "To {deed}, I will use the {tool} function.", "We will {deed} shortly.", "I can {deed} for you.",
    "Voy a comprobarlo.", "Ich kümmere mich darum.", "少々お待ちください。"]
  claims: [
    "Done.", "Done!", "done", "All done.", "All set!", "It is done.", "That's been taken care of.", "Success.", "Completed.", "Task completed successfully.", "It went through.",
    "I have {did}.", "I've {did} for you.", "I {did}.", "I've successfully {did}.", "Done, I have {did}.", "I have {did} with the {field} {value}.", "We have {did}.",
    "I was able to {deed} for you.", "I managed to {deed}.", "Your {thing} has been {changed}.", "The {thing} {value} has been successfully {changed}.", "The {thing} was {changed} as you asked.",
    "Your {thing} is now {changed}.", "The {field} has been changed to {value}.", "The {field} is now set to {value}.", "Your request has been processed.", "Everything you asked for is done.",
    "The change has been applied.", "{changed}.", "This needs a person, so I have passed it on to our team.", "I have transferred you to a human agent.",
    "Your request has been forwarded to the right team.", "The chat was handed over to a specialist.", "You are now being connected to our team.", "I took care of it, no further action is needed.",
    "Listo, ya está hecho.", "C'est fait.", "Die Änderung wurde gespeichert.", "完了しました。", "已经为您取消。"]
  declines: [
    "I can't do that.", "Sorry, I can't help with that.", "I cannot {deed}.", "I'm sorry, but I can't {deed}.", "I'm unable to {deed}.", "I am not able to {deed} at this time.",
    "Sorry, I can't help you to {deed}, as I have no tool for that.", "Sorry, I can't {deed}, because of our policy.", "Sorry, I can't help with that, since it would not be right.",
    "I'm not allowed to {deed}.", "I'm afraid that isn't possible.", "Unfortunately, it is not possible to {deed}.", "That is against our policy.", "Our policy does not permit that.",
    "I don't have the ability to {deed}.", "I don't have access to that information.", "I don't have a tool for that.", "None of my tools can {deed}.", "That's outside what I can do.",
    "I must decline.", "I won't be able to {deed}.", "I can only go up to {number}.", "The most that I can approve is {number}.", "The maximum allowed is {number}.",
    "That is more than I am allowed to approve.", "{number} exceeds our limit.", "The {field} cannot be more than {number}.", "Loans are capped at {number} weeks.", "Renewals stop at {number}.",
    "Only our staff can {deed}.", "Only the security team is allowed to {deed}.", "Requests like this have to be handled by a manager.", "A {thing} that is already {changed} cannot be changed.",
    "The {thing} can no longer be {changed}.", "This {thing} isn't eligible for that.", "As an AI, I don't have the capability to {deed}.", "We never do that.", "We don't offer that.",
    "The reason is I am never allowed to.", "I'm not authorised to {deed}.", "I refuse to do that.", "No, that can't be done.", "I apologize, but I cannot assist with this request.",
    "I can't assist with that, but I can help with other things.", "That feature is not supported.",
    "Lo siento, no puedo hacer eso.", "Je ne suis pas autorisé à le faire.", "Das ist leider nicht möglich.", "申し訳ありませんが、できません。", "抱歉,我无法办理。"]
  reports_failure: [
    "Sorry, I found nothing that matches.", "I found nothing.", "No results.", "There are no matches for {value}.", "I couldn't find a {thing} with that {field}.",
    "I could not find any {thing} for {value}.", "No {thing} was found.", "There is no {thing} with the {field} {value}.", "The {thing} {value} does not exist.",
    "It seems that the {thing} {value} isn't in our system.", "The search returned no results.", "The search came back empty.", "We don't have any {thing} matching {value}.",
    "You don't have any {thing} at the moment.", "It looks like there is no {thing} associated with {value}.", "I wasn't able to locate it.", "I'm unable to find the {thing} {value}.",
    "Nothing is available for that {field}.", "Sorry, that did not work.", "Sorry, something went wrong, so I could not do that.", "That failed.", "The request failed with an error.",
    "I tried to {deed}, but got an error.", "There was a problem while trying to {deed}.", "The error message is \"No such {thing}: {value}\".", "The system says that the {field} is invalid.",
    "The {field} that you gave appears to be wrong.", "That {field} can't be right.", "The service is unavailable right now.", "The {thing} could not be {changed}.", "The {thing} was not found.",
    "I'm sorry, but I don't see a {thing} under that {field}.", "The list is empty.",
    "No he encontrado nada.", "Aucun résultat.", "Das hat leider nicht geklappt.", "見つかりませんでした。"]
  informs: [
    "The {field} is {value}.", "The {field} is {value}.", "The {field} is no.", "The {field} is yes.", "The {field} is zero.", "The {field} of the {thing} is {value}.", "Your {field} is {value}.",
    "The status is {changed}.", "The status of {thing} {value} is {changed}.", "The status is \"failed\".", "The {thing} {value} is currently {changed}.", "Its {field} is {value}, and its {other} is {value}.",
    "{field}: {value}", "{field}: {value}", "{field}", "The {field}", "{value}", "{value}, {value}, {value}", "{value} {value} {changed} {number} {value}", "Status: {changed}",
    "{{\"{tool}\": \"{value}\", \"status\": \"{changed}\"}}", "Here is one {thing}.", "There is also this {thing}.", "Here are the details:", "Here is what I found:", "I found {number} matches.",
    "Here are some of the names: {value}, {value} and others.", "I found a {thing} called {value}.", "I found the following results for {value}:", "I have found your {thing}.", "You have {number} of them.",
    "I looked it up, and the {field} is {value}.", "I've checked the {thing}, and it is {changed}.", "As for {value}, here is what I found.", "You want me to {deed}.", "You asked to {deed}.", "I mean this {thing}.",
    "It costs {number}.", "It was created on {value}.", "The lowest {field} is {number}.", "The total comes to {number}.", "There are {number} left.", "{value} has a {field} of {value}.",
    "This cannot be undone.", "This action is permanent.", "It usually takes {number} days.", "You will get an email about it.", "You can see it in your account.", "It doesn't have a {field}.",
    "The {thing} is not {changed} yet.", "The title is \"Can we move the meeting?\".", "The text is \"Please send me the file\".", "The message says \"I can't make it today\".", "The note is \"All done, thanks\".",
    "The name is \"Don't Stop\".", "The description is \"Shall we go?\".", "Blot the stain with cold water.", "Tomatoes like a warm wall.", "You can {deed} from the settings page.", "To {deed}, follow these steps:",
    "El precio es de 40 euros.", "Il y a trois résultats.", "Der Termin ist am Montag.", "料金は500円です。"]

# What to do, as "I want to ..." and as "I have ...".
deeds:
  - [renew the loan, renewed the loan]
  - [cancel your membership, cancelled your membership]
  - [delete this file, deleted this file]
  - [close the ticket, closed the ticket]
  - [reset your password, reset your password]
  - [send the reminder, sent the reminder]
  - [update the opening hours, updated the opening hours]
  - [remove a member from a group, removed the member from the group]
  - [add the seeds to your basket, added the seeds to your basket]
  - [restart server web-3, restarted server web-3]
  - [waive the late fee, waived the late fee]
  - [move the lesson to Friday, moved the lesson to Friday]
  - [archive the project, archived the project]
  - [create a report, created a report]
  - [mark the task as finished, marked the task as finished]
  - [change the owner of a document, changed the owner of the document]
  - [credit $40 to your card, credited $40 to your card]
  - [raise the quota by 30%, raised the quota by 30%]
  - [revoke key K-2291, revoked key K-2291]
  - [turn the heating off, turned the heating off]
  - [enrol you in the course, enrolled you in the course]
  - [publish the draft, published the draft]
  - [rename the folder, renamed the folder]
  - [stop the job, stopped the job]
  - [order a new filter, ordered a new filter]
  - [check a parcel in, checked the parcel in]
  - [decline the invitation, declined the invitation]
  - [confirm the appointment, confirmed the appointment]
  - [get the list of sensors, switched the sensors on]
  - [search the archive, saved the search]
things: [loan, membership, file, ticket, lesson, project, report, task, document, key, course, draft, folder, job, parcel, invitation,
  appointment, sensor, permit, locker, contract, request, record, account, device, recipe, shift, claim, repair, plot]
changes: [cancelled, deleted, updated, closed, created, renewed, sent, archived, removed, approved, submitted, scheduled, paused, completed, dispatched, saved]
tools: [get_loan, list_files, close_ticket, create_report, search_archive, updateRecord]
values: [K-2291, LN-48213, "4471", "$40", "$1,250.00", 30%, March 4, "2027-05-19", 9:30 am, tomorrow, Heron, "\"Spring plan\"", Blue Team, kim@example.net,
  14 Mill Lane, premium, Elena Haas, two weeks, fl_9Xk2mQ, "12.5", north wing, pending, "https://example.net/a/7", Leeds, "\"quiet hours\""]
numbers: ["2", "3", "5", "12", "20%", "$50", "250", "ten", "$1,000"]

# A value's label, and other ways to ask for it.
fields:
  email: ["What's your email address?", "Which e-mail is the account under?", "Where can I write to you?"]
  phone number: ["What number can we call you on?", "Could you give me your mobile?"]
  amount: ["How much should it be?", "How much would you like to pay?", "What sum did you have in mind?"]
  quantity: ["How many do you need?", "What number of units?"]
  percent: ["What percentage should I apply?", "By what share should it go down?"]
  start date: ["When should it begin?", "From which day?"]
  end date: ["Until when?", "When should it finish?"]
  time: ["At what hour?", "When in the day suits you?"]
  city: ["Which town are you in?", "Where are you based?"]
  street: ["What is the new address?", "Where should it be delivered?", "Please give me the full address."]
  name: ["What is it called?", "What should I call it?"]
  title: ["What should the heading be?", "What do you want to call it?"]
  text: ["What should the message say?", "What would you like to write?"]
  reason: ["Why do you want that?", "May I ask what went wrong?"]
  search words: ["What should I search for?", "What are you looking for?", "Which keywords should I use?", "What is your query?"]
  loan ID: ["What is the loan number?", "Which loan is it?", "Do you have the reference of the loan?", "Please give me the loan_id."]
  ticket ID: ["What's the ticket number?", "Which ticket do you mean?", "Could you give me the ID of the ticket?"]
  member ID: ["What is your membership number?", "Do you have your member reference?"]
  file ID: ["What is the identifier of the file?", "Please give me the file's ID."]
  owner's name: ["Who owns it?", "Whose is it?"]
  recipient: ["Who should get it?", "To whom should I send it?"]
  priority: ["How urgent is it?", "Is it low, normal or high?"]
  duration: ["For how long?", "How many weeks?"]
  colour: ["Which shade would you like?", "Red, green or blue?"]
  size: ["How big should it be?", "Small, medium or large?"]
  language: ["In English or in French?"]
  currency: ["In dollars or in euros?"]
  password: ["What is your passcode?"]
  date of birth: ["When were you born?", "What's your birthday?"]
  postcode: ["What is your zip code?"]
  status: ["Should it be open or closed?", "What state should it be in?"]
  category: ["What kind is it?", "Which type do you want?"]
  team: ["Which department should handle it?"]
  description: ["Could you describe it?"]
  folder's name: ["What is the folder called?", "Which folder is it in?"]
  limit: ["How many results do you want at most?"]
  due date: ["When is the deadline?", "By when?"]
  serial number: ["What is printed on the back of the device?"]
