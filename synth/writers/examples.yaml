# What the writer is told for each kind of line, with examples from walks of life that few catalogues share.
# With `rewords`, it is shown the line's plain draft. Otherwise it is shown a goal and details.
# A small model follows an example of the very kind, where it would not follow a description.

goal:
  says: Say in a few everyday words what a person wants, who needs this tool.
  examples:
    "postLoanRenewals: Creates a renewal resource for the loan with the given ID":
      - I want to renew a loan
      - I want to extend a loan
    "telescope_list: Lists telescopes by site and aperture":
      - I want to find a telescope
      - I want to look for telescopes
    "patch_shelf: Update an existing shelf in a Dewey library":
      - I want to update a Dewey shelf
      - I want to edit a shelf in Dewey
    "mark_overdue: Mark a loan as overdue":
      - I want to mark a loan as overdue
      - I want to flag a loan as late
    "getSoilMoisture: Returns the soil moisture for the current user's garden":
      - I want to check the soil moisture
      - I want to see how damp the soil is

alias:
  says: Give other words that people commonly put in its place in a sentence, and that mean the very same.
  examples:
    "shipping speed (How fast the parcel travels): expedited":
      - express
      - fast
    "city: Rio de Janeiro":
      - Rio
      - "Rio de Janeiro, Brazil"
    "city: Kuala Lumpur":
      - KL
      - "Kuala Lumpur, Malaysia"

request:
  says: Write what a customer types, in the first person, to ask an assistant to do this for them.
  examples:
    'Goal: send a parcel | delivery city: "Oslo" | weight kg: "3" | is fragile: yes':
      - Can you ship something fragile to Oslo? It weighs 3 kg.
      - I've got a breakable 3 kilo package that has to get to Oslo.
      - I need a fragile 3 kg parcel delivered to Oslo.
    "(Be chatty.) Goal: find a telescope":
      - I'm hoping to do some stargazing, so could you help me find a telescope?
      - Hi there! Are there any telescopes that I could use?
      - My kids are mad about planets. I'm after a telescope.
    '(Be brief and blunt.) Goal: renew a loan | weeks (How long to extend it by): "2"':
      - Renew my loan for 2 weeks.
      - I need 2 more weeks on my loan.
      - extend the loan by 2 weeks
    'Goal: leave a note in a book | book: this book | shelf''s name: "Poetry" | text, word for word: "Is it signed?"':
      - Leave the note "Is it signed?" in this book on the Poetry shelf.
      - Could you put "Is it signed?" in this book? It's on the shelf called Poetry.
      - I'd like a note in this book from the Poetry shelf, saying "Is it signed?"

follow_up:
  says: A customer has just been helped. Write what they type next, to ask the assistant for this too.
  examples:
    'Goal: borrow a telescope | telescope: that telescope | pickup date: "May 4"':
      - I'd like to borrow it on May 4.
      - Can I pick that one up on May 4?
    "(Be brief and blunt.) Goal: see the reviews of a telescope | telescope: that telescope":
      - Show me its reviews.
      - Reviews for that one?
    'Goal: leave a note in a book | book: that book | text, word for word: "Is it signed?"':
      - Now leave a note in it that says "Is it signed?"
      - Could you add the note "Is it signed?" to that book?
    '(Be casual.) Goal: send a parcel | delivery city, not to be named: the same city as before | weight kg: "3"':
      - I also need to send a 3 kg parcel there.
      - Oh, and can you ship a 3 kilo box to that same city?

change:
  rewords: true
  says: A customer has seen some results. Write how they ask an assistant to try another value instead.
  examples:
    'Reword: Can you try the same again, with this instead? The site is "Tenerife".':
      - What about in Tenerife?
      - "Try Tenerife instead, please."
    'Reword: Can you try the same again, with this instead? The flower bed is "north".':
      - How about the north bed?
      - Now do the same for the north one.

narrow:
  rewords: true
  says: A customer has seen some results. Write how they ask an assistant to add this condition.
  examples:
    'Reword: Can you look again, but only for those with this? The site is "Tenerife".':
      - Are there any in Tenerife?
      - "Only those in Tenerife, please."
    "Reword: Can you look again, but only for those with this? The has tripod is yes.":
      - Can you find me one with a tripod?
      - I need one that has a tripod.

answer:
  says: An assistant has asked a customer for these details. Write the customer's reply, which gives them all.
  examples:
    'plant (What the seeds grow into): "basil"':
      - I'd like basil.
      - "Basil, please."
      - I was hoping to grow some basil.
    'delivery city: "Oslo" | weight kg: "3" | is fragile: yes':
      - It's going to Oslo. It's 3 kg and pretty fragile.
      - Oslo, 3 kilos, and it's breakable
      - Send it to Oslo. I make it 3 kg, and it needs gentle handling.
    'guests (Number of guests at the party): "6"':
      - 6 of us.
      - There will be 6.
      - For 6 people.
    'About: loan (renew a loan) | card number: "C-204"':
      - It's C-204.
      - C-204
      - The card number is C-204.
    'About: note (leave a note in a book) | text, word for word: "Is it signed?"':
      - Just say "Is it signed?"
      - It should read "Is it signed?"
      - Write "Is it signed?"

detail:
  says: A customer is telling an assistant what they want. Write one more sentence of theirs, which adds this.
  examples:
    'delivery city (Where the parcel is sent): "Oslo"':
      - It needs to go to Oslo.
      - Oslo is where I want it.
      - Make it Oslo, please.
    "pickup date (When the parcel is collected), not to be named: the same day as before":
      - It should be collected on that same day.
      - The pickup is on the same day.
      - Use the same date as before.
    "has tripod (Whether the telescope comes with a tripod): yes":
      - I'd like one with a tripod.
      - It's got to have a tripod.
      - Make sure it comes with a tripod.
    'About: loan (renew a loan) | card number: "C-204"':
      - The card number is C-204.
      - It's under card C-204.
      - Use card number C-204.
    'About: note (edit a note in a book) | new text, word for word: "Is it signed?"':
      - Change the text to "Is it signed?"
      - The new text should be "Is it signed?"
      - Make the note read "Is it signed?"
    "gift wrap: no":
      - No gift wrap.
      - I don't want it wrapped.
      - Skip the wrapping.

correct:
  says: An assistant has asked a customer to confirm. Write the customer's reply, which changes this detail.
  examples:
    'return date (When the book comes back): "May 4"':
      - Sorry, no, I'll bring it back on May 4 instead.
      - Actually, could you move the return to May 4?
    'guests (Number of guests at the party): "6"':
      - "No, make it 6 people."
      - "Wait, there are 6 of us now."

enquire:
  says: An assistant has mentioned this thing to a customer. Write the customer's question about it.
  examples:
    "About: telescope (find a telescope) | aperture?":
      - How big is its aperture?
      - What's the aperture on that one?
    "About: note (read a note in a book) | text?":
      - What does it say?
      - Can you read me the text of that note?
    "About: parcel | from depot (Depot where the parcel starts)?":
      - Which depot does it start from?
      - Where does it leave from?
    "About: parcel (track a parcel) | is insured?":
      - Could you tell me if it is insured?
      - "Is it covered by insurance, please?"

choose:
  says: An assistant has named a few things. Write the customer's reply, which picks the one with this detail.
  examples:
    'About: telescope (find a telescope) | model name: "Sky Hawk"':
      - "Sky Hawk, please."
      - I'll go for the Sky Hawk one.
    "About: parcel (track a parcel) | weight: the lowest one":
      - The lightest one.
      - I'll go for whichever weighs least.
    "About: loan (renew a loan) | option: the last one":
      - The last one.
      - I'll go for the last of those.

hint:
  says: Write how a customer hints that they want this done, without asking for it outright.
  examples:
    "Goal: renew a loan":
      - It's high time that I got my loan renewed.
      - It would really help if someone could extend my loan.
    "Goal: see a book's reviews | book: this book":
      - I'm curious what the reviews of this book say.
      - It would be nice to see the reviews for this book.

never_mind:
  rewords: true
  says: Write other ways in which a customer could tell an assistant that they no longer need this done.
  examples:
    "Reword: I was going to ask you to renew my loan, but I no longer need that.":
      - I wanted to renew my loan, but never mind.
      - No need to extend the loan after all. I've sorted it myself.

ask_needs:
  rewords: true
  says: Write other ways in which a customer could ask which details this takes, without wanting it done yet.
  examples:
    "Reword: Don't do it yet, but what details would you need from me to renew my loan?":
      - Just so I know for later, what would you need from me to renew my loan?
      - Not now, but what information would you need if I wanted to renew a loan?

ask:
  says: Write how an assistant asks a customer for all of these details.
  examples:
    "plant (What the seeds grow into)?":
      - What would you like to grow?
      - Sure. Which plant are the seeds for?
    "delivery city (Where the parcel is sent)? | speed (standard or express)?":
      - Which city is it going to, and would you like standard or express?
      - Happy to. Where should I send it, and how fast?
    "About: loan (renew a loan) | card number?":
      - What's the card number?
      - Of course. Could you give me the card number?

confirm:
  says: Write how an assistant repeats all of these details, and asks a customer to confirm before it acts.
  examples:
    'Goal: send a parcel | delivery city: "Oslo" | weight kg: "3" | is fragile: yes':
      - "Just to check: you want to send a fragile 3 kg parcel to Oslo. Is that right?"
      - Please confirm that I should ship 3 kg to Oslo, marked as fragile.
    "Goal: return a telescope | telescope: this telescope":
      - Are you sure you want to return this telescope?
      - "I'm about to return this telescope. OK?"

recap:
  says: Write one short sentence in which an assistant repeats this detail of a customer's request.
  examples:
    'delivery city (Where the parcel is sent): "Oslo"':
      - It will go to Oslo.
      - You want it delivered to Oslo.
    'About: loan (renew a loan) | card number: "C-204"':
      - Your card number is C-204.
      - I'll use card C-204.
    "gift wrap: no":
      - It won't be gift wrapped.
      - You don't want it wrapped.

suggest:
  rewords: true
  says: Write other ways in which an assistant could ask a customer whether they would like this done next.
  examples:
    "Reword: Would you like me to borrow a telescope?":
      - Would you like to borrow it?
      - Shall I arrange to borrow that telescope for you?

needs:
  says: A customer wants to know which details this takes. Write how an assistant lists them.
  examples:
    "Goal: send a parcel | delivery city? | weight kg?":
      - To send a parcel, I'd need the city that it's going to and its weight.
      - Just the destination city and how much it weighs.
    "Goal: check the soil moisture":
      - I don't need any details for that. Just say the word.
      - "Nothing at all, only your say-so."

offer:
  says: Write how an assistant mentions one thing that it has found, with all of these details and no others.
  examples:
    'About: telescope | model name: "Sky Hawk" | weight kg: "25"':
      - I found the Sky Hawk, which weighs 25 kg.
      - There's a telescope called Sky Hawk, with a weight of 25 kg.
    'About: delivery | arrival time: "4 pm" | fee: "12"':
      - There's a delivery that arrives at 4 pm and costs 12.
      - I found one for 12, arriving at 4 pm.

offer_next:
  says: Write how an assistant mentions one more thing that it has found, with all of these details and no others.
  examples:
    'About: telescope | model name: "Sky Hawk" | weight kg: "25"':
      - There's also the Sky Hawk, at 25 kg.
      - Another is the Sky Hawk, with a weight of 25 kg.
    'About: delivery | arrival time: "4 pm" | fee: "12"':
      - There's another that arrives at 4 pm and costs 12.
      - I also found one for 12, arriving at 4 pm.

listing:
  says: Write how an assistant names some of the things that it has found.
  examples:
    'About: telescope (find a telescope) | model name: "Sky Hawk and Nova 80"':
      - The telescopes include Sky Hawk and Nova 80.
      - I can see Sky Hawk and Nova 80.
    'About: loan | due date (When the book must be back): "May 4 and May 9"':
      - There are loans due on May 4 and May 9.
      - The due dates include May 4 and May 9.

tell:
  says: Write one short, plain sentence in which an assistant tells a customer this fact about the thing.
  examples:
    'About: book (find a book) | shelf mark: "B12"':
      - It's on shelf B12.
      - Its shelf mark is B12.
    'About: parcel | from depot (Depot where the parcel starts): "Hull"':
      - It starts from Hull.
      - The parcel leaves from Hull.
    "About: telescope | has tripod (Whether a tripod is included): no":
      - It doesn't come with a tripod.
      - There's no tripod with it.

done:
  rewords: true
  says: Write other ways in which an assistant could tell a customer that it has now done this.
  examples:
    "Reword: All done. I was able to renew my loan for you.":
      - Your loan has been renewed.
      - "All done, I've renewed the loan."
    "Reword: All done. I was able to order seeds for you.":
      - I've ordered the seeds.
      - Your seeds are now ordered.

refuse:
  rewords: true
  says: Write other ways in which an assistant could tell a customer that it has no way to do this.
  examples:
    "Reword: Sorry, I can't help you to renew my loan, as I have no tool for that.":
      - Sorry, I can't renew loans.
      - I don't have a way to renew your loan, I'm afraid.

not_allowed:
  says: Write how an assistant tells a customer that its rules do not let it do this, and why.
  examples:
    "Goal: renew a loan | reason: A loan may be renewed at most twice":
      - Sorry, I can't renew it, because a loan may be renewed at most twice.
      - I'm not able to extend this one. Our policy allows no more than two renewals.

# For every other kind, whose draft is a whole line already. An occasion says when that line comes.
user:
  rewords: true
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

assistant:
  rewords: true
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
    which: after listing a few options
    found: after a search
    left_alone: to a customer who no longer wants something done
    anything_else: to a customer who is content so far
    farewell: to a customer who is leaving
