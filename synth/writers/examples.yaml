# What the writer is told for each kind of line, with examples from walks of life that few catalogues share.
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
    "getSoilMoisture: Returns the soil moisture for the current user's garden":
      - I want to check the soil moisture
      - I want to see how damp the soil is

alias:
  says: Give other names that people commonly use for the very same thing.
  examples:
    "shipping speed: expedited":
      - express
      - fast
      - rush
    "city: Rio de Janeiro":
      - Rio
      - "Rio de Janeiro, Brazil"
      - "Rio, RJ"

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

follow_up:
  says: A customer has just been helped. Write what they type next, to ask the assistant for this too.
  examples:
    'Goal: borrow a telescope | telescope: that telescope | pickup date: "May 4"':
      - I'd like to borrow it on May 4.
      - Can I pick that one up on May 4?
      - Let's borrow it, then, for May 4.
    "(Be brief and blunt.) Goal: borrow a telescope | telescope: that telescope":
      - I want to borrow it.
      - Get me that one.
      - Borrow it for me.
    '(Be casual.) Goal: send a parcel | delivery city: the same city as before | weight kg: "3"':
      - I also need to send a 3 kg parcel there.
      - Oh, and can you ship a 3 kilo box to that same city?
      - Next up, I've got 3 kg to post there.

change:
  says: A customer has seen some results. Write what they type to have the assistant try this value instead.
  examples:
    'Goal: find a telescope | site (Where it stands): "Tenerife"':
      - What about in Tenerife?
      - "Try Tenerife instead, please."
      - Are there any in Tenerife?
    '(Be casual.) Goal: check the soil moisture | bed (Which flower bed): "north"':
      - And the north bed?
      - How about my north bed?
      - "Cool, now check the north one."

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

detail:
  says: A customer is telling an assistant what they want. Write one more sentence of theirs, which adds this.
  examples:
    'delivery city (Where the parcel is sent): "Oslo"':
      - It needs to go to Oslo.
      - I want it delivered in Oslo.
      - I'm sending it to Oslo.
    "has tripod (Whether the telescope comes with a tripod): yes":
      - I'd like one with a tripod.
      - It's got to have a tripod.
      - Make sure it comes with a tripod.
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
      - Not quite. Change the return to May 4.
    'guests (Number of guests at the party): "6"':
      - "No, make it 6 people."
      - "Wait, there are 6 of us now."
      - Change that to 6 guests.

enquire:
  says: An assistant has mentioned this thing to a customer. Write the customer's question about it.
  examples:
    "About: telescope | aperture?":
      - How big is its aperture?
      - What's the aperture on that one?
      - Tell me the aperture.
    "About: parcel | is insured?":
      - Could you tell me if it is insured?
      - "Is it covered by insurance, please?"
      - Does it come with insurance?

choose:
  says: An assistant has offered a few things. Write the customer's reply, which picks the one with this detail.
  examples:
    'About: telescope | model name: "Sky Hawk"':
      - I'll take the Sky Hawk.
      - "Sky Hawk, please."
      - The Sky Hawk sounds best.
    "About: parcel | weight: the lowest one":
      - The lightest one.
      - Let's go with the lighter one.
      - Whichever weighs least.

hint:
  says: Write how a customer hints that they want this done, without asking for it outright.
  examples:
    "Goal: renew a loan":
      - My loan is about to run out, and I keep forgetting to renew it.
      - It would really help if someone could extend my loan.
      - I do hope that my loan can be renewed in time.

never_mind:
  says: Write how a customer tells an assistant that they no longer need this done.
  examples:
    "Goal: renew a loan":
      - I was going to ask you to renew my loan, but never mind.
      - No need to extend the loan after all. I've sorted it myself.
      - Forget about the renewal, I don't need it any more.

ask_needs:
  says: Write how a customer asks what details this would take, without wanting it done yet.
  examples:
    "Goal: renew a loan":
      - Just so I know for later, what would you need from me to renew a loan?
      - Don't do it yet, but what information does a loan renewal take?
      - In general, which details do you need for renewing a loan?

ask:
  says: Write how an assistant asks a customer for all of these details.
  examples:
    "plant (What the seeds grow into)?":
      - What would you like to grow?
      - Sure. Which plant are the seeds for?
      - Which plant did you have in mind?
    "delivery city (Where the parcel is sent)? | speed (standard or express)?":
      - Which city is it going to, and would you like standard or express?
      - Happy to. Where should I send it, and how fast?
      - Could you tell me the destination, and whether it's standard or express?

confirm:
  says: Write how an assistant repeats all of these details, and asks a customer to confirm before it acts.
  examples:
    'Goal: send a parcel | delivery city: "Oslo" | weight kg: "3" | is fragile: yes':
      - "Just to check: you want to send a fragile 3 kg parcel to Oslo. Is that right?"
      - Please confirm that I should ship 3 kg to Oslo, marked as fragile.
      - Should I go ahead and send a fragile parcel of 3 kg to Oslo?
    "Goal: return a telescope | telescope: this telescope":
      - Are you sure you want to return this telescope?
      - "I'm about to return this telescope. OK?"
      - Shall I go ahead and return this telescope?

recap:
  says: Write one short sentence in which an assistant repeats this detail of a customer's request.
  examples:
    'delivery city (Where the parcel is sent): "Oslo"':
      - It will go to Oslo.
      - You want it delivered to Oslo.
      - I have Oslo as the destination.
    "gift wrap: no":
      - It won't be gift wrapped.
      - You don't want it wrapped.
      - There will be no gift wrap.

suggest:
  says: Write how an assistant asks whether a customer would like this done next.
  examples:
    "Goal: borrow a telescope":
      - Would you like to borrow it?
      - Do you want me to arrange the loan?
      - Shall we get it booked out for you?

needs:
  says: A customer wants to know which details this takes. Write how an assistant lists them.
  examples:
    "Goal: send a parcel | delivery city? | weight kg?":
      - To send a parcel, I'd need the city that it's going to and its weight.
      - Just the destination city and how much it weighs.
      - I'd have to know where it's going and its weight.
    "Goal: check the soil moisture":
      - I don't need any details for that. Just say the word.
      - "Nothing at all, only your say-so."
      - No details are required to check it.

offer:
  says: Write how an assistant suggests one thing that it has found, with all of these details.
  examples:
    'About: telescope | model name: "Sky Hawk" | weight kg: "25"':
      - How about the Sky Hawk? It weighs 25 kg.
      - There's a telescope called Sky Hawk, with a weight of 25 kg.
      - You might like the Sky Hawk, which is 25 kg.

offer_next:
  says: Write how an assistant suggests one more thing that it has found, with all of these details.
  examples:
    'About: telescope | model name: "Sky Hawk" | weight kg: "25"':
      - There's also the Sky Hawk, at 25 kg.
      - Another option is the Sky Hawk, with a weight of 25 kg.
      - Or you could have the Sky Hawk, which is 25 kg.

listing:
  says: Write how an assistant names some of the things that it has found.
  examples:
    'About: telescope | model name: "Sky Hawk and Nova 80"':
      - They include Sky Hawk and Nova 80.
      - Among the telescopes are Sky Hawk and Nova 80.
      - Some of them are Sky Hawk and Nova 80.
    'About: loan | due date: "May 4 and May 9"':
      - They are due on May 4 and May 9.
      - The due dates include May 4 and May 9.
      - Some are due on May 4 and May 9.

tell:
  says: Write one short sentence in which an assistant tells a customer this fact.
  examples:
    'About: book | shelf mark: "B12"':
      - It's on shelf B12.
      - You'll find it at shelf B12.
      - Its shelf mark is B12.
    "About: telescope | has tripod: no":
      - It doesn't come with a tripod.
      - There's no tripod with it.
      - "It has no tripod, I'm afraid."

done:
  says: An assistant has just done this for a customer. Write how it tells them so.
  examples:
    "Goal: renew a loan":
      - Your loan has been renewed.
      - "All done, I've extended the loan."
      - The renewal went through.

refuse:
  says: Write how an assistant tells a customer that it has no way to do this.
  examples:
    "Goal: renew a loan":
      - Sorry, I can't renew loans.
      - I don't have a way to extend a loan, I'm afraid.
      - I'm not able to do renewals, as none of my tools covers that.

not_allowed:
  says: Write how an assistant tells a customer that its rules do not let it do this, and why.
  examples:
    "Goal: renew a loan | reason: A loan may be renewed at most twice":
      - Sorry, I can't renew it, because a loan may be renewed at most twice.
      - I'm not able to extend this one. Our policy allows no more than two renewals.
      - I'm afraid that's against our rules, since a loan can only be renewed twice.

# For every other kind, whose draft is a whole line already. An occasion says when that line comes.
user:
  says: Write other ways in which the customer could say this same thing to an assistant.
  examples:
    "The assistant asks for a loan number. Say: Hang on, let me check.":
      - One moment.
      - Give me a second, I'll look.
      - Just checking now.
    '(Be casual.) Say: Sorry, I meant "B12".':
      - Oops, it's B12.
      - My bad, make that B12.
      - B12, I mean!
  occasions:
    take_up: The assistant asks whether you want it to do something for you.
    another: The assistant has suggested one option.
    accept: The assistant has suggested one option.
    agree: The assistant asks you to confirm the details.
    call_off: The assistant asks whether it should go ahead.
    consent: You have just asked the assistant to do something.
    thanks: The assistant has helped you.
    nothing_else: The assistant asks whether you need anything else.
    goodbye: The assistant has helped you, and you are leaving.

assistant:
  says: Write other ways in which the assistant could say this same thing to a customer.
  examples:
    "The customer is waiting. Say: Please wait a moment.":
      - One moment, please.
      - Bear with me.
      - This won't take long.
    'Say: I tried "6" times.':
      - I made 6 attempts.
      - I've had 6 tries at it.
      - That was 6 attempts in all.
  occasions:
    which: You have listed a few options.
    left_alone: The customer no longer wants something done.
    anything_else: The customer is content so far.
    farewell: The customer thanks you, and is leaving.
