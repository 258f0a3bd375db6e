# What the writer is told where it writes a line freely, from a goal and details. rewordings.yaml has the others.
# The examples are from walks of life that few catalogues share.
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

answer:
  says: An assistant has asked a customer what they want. Write the customer's reply, which asks for all of this.
  examples:
    'Wants: plant (What the seeds grow into): "basil"':
      - I'd like basil.
      - "Basil, please."
      - I was hoping to grow some basil.
    'Wants: site: "Tenerife" | nights: "3" | has tripod: yes':
      - I'm looking in Tenerife, for 3 nights. I'd like one with a tripod.
      - Tenerife, 3 nights, with a tripod
      - Make it Tenerife for 3 nights, and it must have a tripod.
    'Wants: guests (Number of guests at the party): "6"':
      - 6 of us.
      - There will be 6.
      - For 6 people.
    'Wants: card number (The number on the library card): "C-204"':
      - It's C-204.
      - C-204
      - The card number is C-204.
    'Wants: text (What the note says), word for word: "Is it signed?"':
      - Just say "Is it signed?"
      - It should read "Is it signed?"
      - Write "Is it signed?"

detail:
  says: A customer has made a request. Write one more sentence of theirs, which asks for this as well.
  examples:
    'Wants: site (Where the telescope stands): "Tenerife"':
      - I'd like it in Tenerife.
      - It should be in Tenerife.
      - Make it Tenerife, please.
    "Wants: home city (Where the gardener sets out from), not to be named: the same city as before":
      - I'll set out from that same city.
      - It should start from the same city.
      - Use the same city as before for the start.
    "Wants: has tripod (Whether the telescope comes with a tripod): yes":
      - I'd like one with a tripod.
      - It must have a tripod.
      - Make sure it comes with a tripod.
    'Wants: card number (The number on the library card): "C-204"':
      - The card number is C-204.
      - It's under card C-204.
      - Use card number C-204.
    'Wants: new text (What the note says), word for word: "Is it signed?"':
      - Change the text to "Is it signed?"
      - The new text should be "Is it signed?"
      - Make the note read "Is it signed?"
    "Wants: is fragrant (Whether the plant has a scent): no":
      - I want one with no scent.
      - It must not be fragrant.
      - I'd rather it had no scent.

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

hint:
  says: Write how a customer hints that they want this done, without asking for it outright.
  examples:
    "Goal: renew a loan":
      - It's high time that I got my loan renewed.
      - It would really help if someone could extend my loan.
    "Goal: see a book's reviews | book: this book":
      - I'm curious what the reviews of this book say.
      - It would be nice to see the reviews for this book.

ask:
  says: Write how an assistant asks a customer for all of these details.
  examples:
    "plant (What the seeds grow into)?":
      - What would you like to grow?
      - Please tell me which plant you have in mind.
    "site (Where the telescope stands)? | mount (fixed or tracking)?":
      - Which site should I look at, and would you like a fixed or a tracking mount?
      - Do you have a site in mind? And which mount do you prefer?
    "card number (The number on the library card)?":
      - What's the card number?
      - Could you give me the card number?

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

not_allowed:
  says: Write how an assistant tells a customer that its rules do not let it do this, and why.
  examples:
    "Goal: renew a loan | reason: A loan may be renewed at most twice":
      - Sorry, I can't renew it, because a loan may be renewed at most twice.
      - I'm not able to extend this one. Our policy allows no more than two renewals.
