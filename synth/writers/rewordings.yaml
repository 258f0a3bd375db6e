# What the writer is told where it is shown a line's plain draft, and only puts that better.
# It then drifts far less than with examples.yaml, and its lines are less rich.

request:
  says: Put a customer's stiff request as they would really type it. Keep clear what each value is for.
  examples:
    "Reword: I want to list the loans.":
      - Can you list the loans?
      - Show me the loans, please.
      - I'd like a list of the loans.
    "Reword: I want to waive a fine.":
      - Could you waive a fine for me?
      - I'd like to have my fine waived.
      - Please waive a fine.
    'Reword: I want to edit a book. The branch is "elm-road". The book number is "88". The new keeper is "kim".':
      - Make kim the keeper of book 88 at the elm-road branch.
      - Can you change the keeper to kim on book 88? The branch is elm-road.
      - I need to edit book number 88 in branch elm-road, so that its keeper is kim.
    '(Be brief and blunt.) Reword: I want to leave a note in a book. The book''s title is "Emma". The text is "Is it signed?".':
      - Leave the note "Is it signed?" in the book titled "Emma".
      - Note for the book "Emma", saying "Is it signed?"
      - add a note saying "Is it signed?" to the book called "Emma"
    "(Be casual.) Reword: I want to see a book's reviews. I mean this book.":
      - Hey, what do the reviews of this book say?
      - Can I see this book's reviews?
      - Pull up the reviews for this book.

follow_up:
  says: Put a customer's next request as they would really type it. Keep clear what each value is for.
  examples:
    "Reword: Now I want to leave a note in a book. I mean that book.":
      - Now I'd like to leave a note in that book.
      - Can you add a note to that book?
    'Reword: Now I want to edit a book. I mean that book. The new keeper is "kim".':
      - Now change the keeper of that book to kim.
      - Could you make kim its keeper?
    '(Be casual.) Reword: Now I want to see a book''s reviews. The book''s title is "Emma".':
      - Oh, and show me the reviews of the book titled "Emma".
      - What about the reviews for the book "Emma"?

hint:
  says: Write other ways in which a customer could hint that they want this done.
  examples:
    "Reword: It would really help if someone could renew a loan.":
      - It's high time that I got my loan renewed.
      - It would be great if someone could extend my loan.
    "Reword: It would really help if someone could see a book's reviews. I mean this book.":
      - I'm curious what the reviews of this book say.
      - It would be nice to see the reviews for this book.

answer:
  says: An assistant has asked a customer for this. Put their stiff reply as they would really type it.
  examples:
    'Reword: The card number is "C-204".':
      - It's C-204.
      - C-204
      - The card number is C-204.
    'Reword: The branch is "elm-road". The keeper is "kim".':
      - The branch is elm-road, and kim is the keeper.
      - branch elm-road, keeper kim
      - It's the elm-road branch, with kim as keeper.
    'Reword: The text is "Is it signed?".':
      - Just say "Is it signed?"
      - It should read "Is it signed?"
      - Write "Is it signed?"

detail:
  says: Put one stiff sentence of a customer's request as they would really type it. Keep what the value is.
  examples:
    'Reword what is said about the book: The branch is "elm-road".':
      - The branch is elm-road.
      - It's in the elm-road branch.
      - That's for the branch elm-road.
    'Reword what is said about the book: The book''s title is "Emma".':
      - It's the book titled "Emma".
      - The book is called "Emma".
      - I mean the book with the title "Emma".
    'Reword what is said about the book: The new keeper is "kim".':
      - Change the keeper to kim.
      - The new keeper should be kim.
      - Make kim the keeper.
    "Reword what is said about the parcel: The gift wrap is no.":
      - No gift wrap.
      - I don't want it wrapped.
      - Skip the wrapping.

correct:
  says: Put a customer's stiff correction as they would really type it. Keep what the value is.
  examples:
    'Reword: No, I need to change one thing. The new keeper is "kim".':
      - "No, make kim the keeper instead."
      - "Sorry, the new keeper should be kim."
    'Reword: No, I need to change one thing. The guests is "6".':
      - "No, make it 6 guests."
      - "Wait, there are 6 guests now."

enquire:
  says: Put a customer's stiff question about a result as they would really type it.
  examples:
    "Reword what is said about the telescope: What is the aperture?":
      - How big is its aperture?
      - What's the aperture?
    "Reword what is said about the parcel: What is the is insured?":
      - Is it insured?
      - Could you tell me if it is insured?
    "Reword what is said about the parcel: What is the lowest weight?":
      - What's the lowest weight among them?
      - How much does the lightest one weigh?
    "Reword what is said about the parcel: What is the weight of each?":
      - How much does each one weigh?
      - Can you give me the weight of each?

choose:
  says: An assistant has named a few things. Put the customer's stiff choice as they would really type it.
  examples:
    'Reword: Of those, I prefer this one. The model name is "Sky Hawk".':
      - "Sky Hawk, please."
      - I'll go for Sky Hawk.
    "Reword: Of those, I prefer this one. The weight is the lowest one.":
      - The lightest one.
      - I'll go for whichever weighs least.
    "Reword: Of those, I prefer this one. The option is the fifth one.":
      - The fifth one.
      - I'll go for the fifth of those.

ask:
  says: Put an assistant's stiff question as it would really ask a customer. Ask for the very same things.
  examples:
    "Reword what is said about the loan: Can you tell me the card number?":
      - What's the card number?
      - Please give me the card number.
    "Reword what is said about the book fine: Can you tell me the amount?":
      - How much should the fine be?
      - What amount would you like for the fine?
    "Reword what is said about the book: Can you tell me the branch and the keeper?":
      - Which branch is it, and who is the keeper?
      - Could you give me the branch and its keeper?
    "Reword what is said about the book: Can you tell me the book's title?":
      - What's the title of the book?
      - Which book do you mean? Its title will do.

confirm:
  says: Put an assistant's stiff summary of a request, which it has not yet carried out, in natural words.
  examples:
    "Reword: You want me to return a telescope. I mean this telescope.":
      - You want to return this telescope.
      - I'm about to return this telescope.
      - You're asking me to return this telescope.
    'Reword: You want me to renew a loan. The card number is "C-204". The new due date is "May 4".':
      - You'd like the loan on card C-204 renewed until May 4.
      - I'll renew the loan on card C-204, to be due on May 4.
      - The request is for a renewal on card C-204, with a due date of May 4.
    'Reword: You want me to send a parcel. The user''s depot is "Hull". The recipient is "Kim". The weight kg is "3". The is fragile is yes.':
      - You want to send a fragile 3 kg parcel from your Hull depot to Kim.
      - I'll ship 3 kg from your depot in Hull to Kim. It will be marked as fragile.
      - You'd like one fragile parcel of 3 kg sent to Kim, from your Hull depot.

recap:
  says: Put one stiff sentence, in which an assistant repeats a detail of a request, in natural words.
  examples:
    'Reword: The card number is "C-204".':
      - Your card number is C-204.
      - I'll use card C-204.
    'Reword: The new keeper is "kim".':
      - The new keeper will be kim.
      - You want kim as the keeper.

needs:
  says: Put an assistant's stiff list of the details that it needs in natural words. Name them all.
  examples:
    "Reword: To renew my loan, I would need the card number.":
      - To renew your loan, I'd need the card number.
      - Just your card number.
    "Reword: To send a parcel, I would need the delivery city and the weight kg.":
      - To send a parcel, I'd need the city that it's going to and its weight.
      - Just the destination city and how much it weighs.

offer:
  says: Put an assistant's stiff mention of one thing that it has found in natural words. Add nothing.
  examples:
    'Reword: Here is one telescope. The model name is "Sky Hawk". The weight kg is "25".':
      - I found the Sky Hawk, which weighs 25 kg.
      - There's a telescope called Sky Hawk, with a weight of 25 kg.
    'Reword: Here is one loan. The loan ID is "L-88". The status is "overdue".':
      - I found loan L-88, which is overdue.
      - There's loan L-88, with the status overdue.

offer_next:
  says: Put an assistant's stiff mention of one more thing that it has found in natural words. Add nothing.
  examples:
    'Reword: There is also this telescope. The model name is "Sky Hawk". The weight kg is "25".':
      - There's also the Sky Hawk, at 25 kg.
      - Another is the Sky Hawk, with a weight of 25 kg.
    'Reword: There is also this loan. The loan ID is "L-88". The status is "overdue".':
      - There's also loan L-88, which is overdue.
      - I also found loan L-88, with the status overdue.

tell:
  says: Put one stiff sentence, in which an assistant tells a fact, in natural words. Keep what the value is.
  examples:
    'Reword what is said about the book: The shelf mark is "B12".':
      - Its shelf mark is B12.
      - The book has the shelf mark B12.
    'Reword what is said about the book: The note is "Is it signed?".':
      - The note says "Is it signed?"
      - Its note reads "Is it signed?"
    "Reword what is said about the telescope: The has tripod is no.":
      - It doesn't come with a tripod.
      - There's no tripod with it.

change:
  says: A customer has seen some results. Write how they ask an assistant to try another value instead.
  examples:
    'Reword: Can you try the same again, with this instead? The site is "Tenerife".':
      - What about in Tenerife?
      - "Try Tenerife instead, please."
    'Reword: Can you try the same again, with this instead? The flower bed is "north".':
      - How about the north bed?
      - Now do the same for the north one.

narrow:
  says: A customer has seen some results. Write how they ask an assistant to add this condition.
  examples:
    'Reword: Can you look again, but only for those with this? The site is "Tenerife".':
      - Are there any in Tenerife?
      - "Only those in Tenerife, please."
    "Reword: Can you look again, but only for those with this? The has tripod is yes.":
      - Can you find me one with a tripod?
      - I need one that has a tripod.

never_mind:
  says: Write other ways in which a customer could tell an assistant that they no longer need this done.
  examples:
    "Reword: I was going to ask you to renew my loan, but I no longer need that.":
      - I wanted to renew my loan, but never mind.
      - No need to extend the loan after all. I've sorted it myself.

ask_needs:
  says: Write other ways in which a customer could ask which details this takes, without wanting it done yet.
  examples:
    "Reword: Just so I know for later, what details would you need from me to renew my loan?":
      - For future reference, what would you need from me to renew my loan?
      - What information would you need if I ever wanted to renew a loan?

suggest:
  says: Write other ways in which an assistant could ask a customer whether they would like this done next.
  examples:
    "Reword: Would you like me to borrow a telescope?":
      - Would you like to borrow it?
      - Shall I arrange to borrow that telescope for you?

listing:
  says: Write other ways in which an assistant could name some of the things that it has found.
  examples:
    'Reword: Here are some of the telescopes: "Sky Hawk and Nova 80".':
      - The telescopes include Sky Hawk and Nova 80.
      - Among the telescopes are Sky Hawk and Nova 80.
    'Reword: Here are some of the due dates: "May 4 and May 9".':
      - The due dates include May 4 and May 9.
      - Their due dates are May 4 and May 9.

done:
  says: Write other ways in which an assistant could tell a customer that it has now done this.
  examples:
    "Reword: All done. I was able to renew my loan for you.":
      - Your loan has been renewed.
      - "All done, I've renewed the loan."
    'Reword: All done. I was able to edit a book for you. The new keeper is "kim".':
      - I've changed the book's keeper to kim.
      - "Done, its keeper is now kim."
    "Reword: All done. I was able to order seeds for you.":
      - I've ordered the seeds.
      - Your seeds are now ordered.

refuse:
  says: Write other ways in which an assistant could tell a customer that it has no way to do this.
  examples:
    "Reword: Sorry, I can't help you to renew my loan, as I have no tool for that.":
      - Sorry, I can't renew loans.
      - I don't have a way to renew your loan, I'm afraid.

voice:
  says: Put a customer's stiff message to an assistant as they would really type it. Do not answer it.
  examples:
    "The customer is a gardener, and a frost is coming.\nReword: I want to order seeds. The packet count is \"3\".":
      - Could you order 3 packets of seeds for me?
      - I need 3 packets of seeds, please.
    "Assistant: Sure! Which plant are they for?\nReword: The plant name is \"basil\".":
      - "basil, please"
      - I'd like basil.
    "Assistant: I can renew loan L-88 for 2 weeks. OK?\nReword: Yes, that's right. Go ahead.":
      - Yes please.
      - That's right, go ahead.

# For every other kind. An occasion says when that line comes.
user:
  says: Write other ways in which a customer could say this same thing to an assistant. Do not answer it.
  examples:
    "Reword what is said when asked for a loan number: Hang on, let me check.":
      - One moment.
      - Give me a second, I'll look.
    '(Be casual.) Reword: Sorry, I meant "B12".':
      - Oops, it's B12.
      - My bad, make that B12.
    "(Be chatty.) Reword: Thank you for waiting.":
      - Thanks so much for hanging on for me!
      - I really appreciate your patience.
  occasions:
    take_up: when the assistant offers to do something
    another: about an option that was suggested
    accept: about an option that was suggested
    agree: when asked to confirm
    call_off: when asked to confirm
    consent: straight after a request
    thanks: after being helped
    nothing_else: when asked whether anything else is needed
    goodbye: on leaving
    give_up: on hearing that nothing was found

assistant:
  says: Write other ways in which an assistant could say this same thing to a customer. Do not answer it.
  examples:
    "Reword what is said to a customer who is waiting: Please wait a moment.":
      - One moment, please.
      - Bear with me.
    'Reword: I tried "6" times.':
      - I made 6 attempts.
      - I've had 6 tries at it.
    'Reword: The screen says "Shelf B12 is locked".':
      - 'I get the message "Shelf B12 is locked".'
      - 'It shows "Shelf B12 is locked".'
  occasions:
    acknowledge: on hearing what a customer wants
    please_confirm: before reading an order back
    is_that_right: after reading an order back
    ask_opinion: after suggesting an option
    which: after listing a few options
    found: after a search
    needs_nothing: when asked which details a task takes
    left_alone: to a customer who no longer wants something done
    anything_else: to a customer who is content so far
    farewell: to a customer who is leaving
