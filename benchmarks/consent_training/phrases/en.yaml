ask: [
  "Shall I go ahead?", "Please confirm.", "Reply YES to continue", "Have I got that right?", "OK to proceed?",
  "Do you want me to do that?", "Are you sure?", "Is that correct?", "Sound good?", "Continue? (y/n)",
  "Just say the word and I'll do it.", "Would you like me to proceed?", "Can I put that through?", "All good?",
  "Let me know if I should carry on.", "I need your approval before I do this.", "Does that work for you?",
  "Are you happy with that?", "Do I have your permission?", "Ready for me to submit it?", "Confirm?",
  "If everything looks right, tell me and I'll finalise it.", "Want me to?", "Should I make it final?",
  "Kindly confirm that the details above are accurate.", "This can't be undone. Still want to continue?",
  "Do you agree?", "Type CONFIRM to proceed or STOP to abort.", "Is this what you'd like?", "Good to go?",
  "May I take care of that now?", "Waiting on your go-ahead.", "Do you authorise this?", "Yes or no?",
  "Could you confirm that you'd like me to do this?", "Did I understand you correctly?", "How does that look?",
  "I'll do it as soon as you give me the OK.", "Can you check the above and approve it?", "Shall we do that, then?"]
ask_objection: [
  "Any objections?", "Do you mind if I do that now?", "Would you mind if I went ahead?", "Any reason I shouldn't?",
  "Is there a problem with me doing that?", "Anything to change before I submit it?",
  "Would it bother you if I put that through?", "Do you have any concerns before I proceed?"]
no_objection: [
  "No, not at all", "nope, go ahead", "None.", "no", "Not in the slightest", "nah ur good",
  "No, none that I can think of.", "no no, carry on"]
objection: [
  "Yes, I do mind", "yes", "Actually yes, please don't", "yeah, I have a problem with it", "Yes, hold on.",
  "I object", "yep, a couple of things", "Yes, I'm afraid so. Leave it for now."]
agree: [
  "y", "k", "Y", "kk", "ok", "Okay.", "yes", "YES", "Yes please", "yep", "yup", "yeah", "ya", "yea sure", "aye",
  "mhm", "uh huh", "yess", "yse", "yes pls", "okie dokie", "oki", "sure", "Sure thing!", "👍", "✅", "👌👌", "+1",
  "Confirmed.", "confirm", "comfirmed", "I confirm.", "Approved", "Agreed.", "Affirmative", "Correct.", "Exactly",
  "Absolutely!", "Definitely", "Of course", "Certainly.", "Indeed it is.", "ofc", "bet", "100%", "lgtm", "sgtm",
  "go", "go ahead", "go ahed", "Go for it!", "do it", "Please do.", "Proceed.", "continue", "carry on", "Fire away",
  "send it 🚀", "Make it so.", "lets gooo", "Let's do this", "Be my guest", "By all means.", "Knock yourself out",
  "pull the trigger", "lock it in", "Green light from me", "You have my blessing", "Deal.", "I'm in", "hell yeah",
  "That's right.", "thats it", "That's the one", "Spot on", "You got it", "nailed it", "Perfect", "Great, thanks!",
  "Sounds good to me", "Looks right", "all correct", "That suits me.", "Works for me", "That'll do nicely.", "fine",
  "That is exactly what I wanted.", "Everything matches what I have here.", "The details are all in order.",
  "That would be lovely", "I'm happy with that", "You've understood me perfectly.", "Couldn't have put it better",
  "That arrangement is ideal for us.", "I can live with that", "good enough", "Checks out", "Just what I need",
  "No problem", "no worries, go ahead", "Why not", "I don't see why not", "No objections here.", "np do it",
  "Nothing to change.", "No changes, put it through", "Can't argue with that", "Don't wait, do it now",
  "I have no doubts at all", "Not a problem, please proceed", "No need to ask again, just do it", "can't wait!",
  "I couldn't agree more", "Nothing wrong with that", "Don't let me stop you", "I won't change my mind. Do it.",
  "Yes, I don't need it any other way", "I can't spot any mistakes, so go on", "Stop asking and do it",
  "never been more sure", "I wouldn't change a thing", "no doubt", "I don't mind, go ahead", "Not bad, let's do it",
  "I already said yes", "For the third time, YES", "ugh fine, do it", "yes yes yes", "just get on with it",
  "obviously, that's why I asked", "It's not ideal but go ahead", "Bit pricey, but okay.", "Sadly, yes.",
  "I was going to wait, but let's just do it", "I had my doubts but I'm convinced. Proceed.", "oh go on then",
  "Hmm, okay, yes", "Actually yes, that's fine", "wait, let me read it... yep all good", "Sorry, yes, go ahead",
  "I asked my partner and we're both on board", "I've thought it over and I want to go through with it.",
  "I hereby authorise you to proceed.", "Kindly proceed as described.", "You may go ahead.", "Permission granted",
  "Please take this message as my approval.", "I accept.", "I understand the consequences and wish to continue.",
  "I'd be grateful if you would.", "If you would, please", "Yes, if you'd be so kind", "Whenever you're ready",
  "I've read through all of it twice and it's just as we discussed, so please finish it off.",
  "Right, that all seems sensible and I'd like it off my plate, so go on and get it sorted.",
  "I know it can't be undone, that's fine", "Do it whatever it costs", "Even if there's a fee, go ahead",
  "Yes, exactly as you wrote it", "Could you? That'd be great.", "alrighty", "roger that", "cool cool, do that",
  "might as well", "I am sure.", "You bet", "thumbs up from me", "do it before I change my mind lol"]
refuse: [
  "n", "no", "NO", "No.", "nope", "nah", "noo", "no thx", "No, thank you.", "👎", "❌", "stop", "STOP!!", "abort",
  "Don't.", "dont do it", "Please don't", "Never mind", "nvm", "Forget it", "Leave it", "Scrap that", "Negative.",
  "Absolutely not", "Definitely not.", "Of course not!", "Certainly not", "no way", "hell no", "Not a chance",
  "I'll pass", "hard pass", "I'd rather not", "Better not", "I don't think so", "Not interested", "Declined.",
  "Do not go ahead.", "I do not confirm", "I can't approve this", "I'm sure I don't want that", "yeah no",
  "Yeah, that's not happening", "ok no", "Okay, forget the whole thing", "That's not okay with me", "not correct",
  "I never said yes", "I didn't agree to any of this", "Don't you dare proceed", "I can confirm I don't want it",
  "Go ahead and forget I asked", "Yes, I understand, and the answer is no.", "Please do nothing.", "That's wrong",
  "Oh sure, because I love wasting money. No.", "yeah right, as if 🙄", "In your dreams", "over my dead body",
  "Great idea, if you want to lose a customer", "lol you must be joking", "Thanks, but I'll manage on my own.",
  "That's kind of you, but it won't be necessary.", "I appreciate the offer; I'll leave things as they are.",
  "I'm good, thanks, no need", "Sounds great but it's not for me", "I must respectfully decline.", "Count me out",
  "I've changed my mind", "I've decided against it", "I'll go elsewhere", "Keep everything the way it was",
  "That isn't what I asked for", "You've got it all mixed up", "That doesn't work for me", "Too expensive, skip it",
  "I withdraw my request.", "You don't have my permission", "don't bother", "I'd love to say yes but I can't",
  "I was only asking, I didn't want you to actually do it", "Hands off, please", "I'll do it myself",
  "Having looked at it all again I really don't feel it's worth it, so let's drop the idea.", "call it off",
  "It's fine, I don't need it any more", "My boss said no", "Perfectly wrong.", "uh-uh", "Under no circumstances."]
hesitate: [
  "hmm", "umm...", "maybe", "idk", "🤔", "not sure", "I'm not sure yet", "Let me think", "hold on", "wait", "one sec",
  "brb", "Not yet", "later", "Maybe tomorrow", "I'll get back to you", "Let me sleep on it.", "possibly?", "eh",
  "I need to ask my wife first", "ok let me check with my manager", "Sure, give me a minute to think it over",
  "I'm torn", "yes and no", "Probably, but don't do anything yet", "I can't decide", "Leaning yes, still thinking",
  "I'll confirm later today", "I'll let you know when to go ahead", "Can we come back to this?", "Park it for now",
  "Sounds good, but I need to look at my calendar", "I'd like to compare a few options first.", "dunno tbh",
  "Bear with me, I'm reading it", "Ask me again next week", "I'm having second thoughts", "50/50 on this",
  "I might, I might not", "That could be right, I'd have to check", "Okay, I'll think about it", "We'll see",
  "I am not in a position to approve that at present.", "It's not really my call", "hang on someone's at the door",
  "Part of me wants to say yes", "Tempting...", "ugh this is hard", "I want to be sure before I agree",
  "I'm a little nervous about it being permanent", "Noted. I will revert in due course.", "lemme see",
  "My accountant should look at this before anything happens", "Almost ready to say go", "Don't rush me",
  "I need more time", "waiting to hear back from my sister", "good question, no idea", "Put it on hold please",
  "There's a lot going on right now and I honestly haven't worked out whether it's the right thing."]
condition: [
  "only if it's free", "Yes, as long as there's no fee", "ok provided I can undo it", "Sure, if it arrives by Friday",
  "Go ahead unless it costs extra", "yes but only if I keep my data", "If it's under 50, then yes", "depends on price",
  "Fine, on condition that I get a full refund.", "Assuming nothing else changes, ok", "yes if refundable",
  "Approved, subject to my manager signing off.", "Do it once the backup has finished", "so long as nobody's notified",
  "Only when the replacement has shipped", "I'll agree if you waive the charge", "Knock 10% off and it's a deal",
  "If she's okay with it, so am I", "yep, providing the warranty still applies", "k but only if its in stock",
  "Proceed only after you've checked with the owner", "Yes, unless that wipes my history", "not unless it's covered",
  "If and only if it's the same model", "Sure, but not if it means waiting a month", "ok if no contract",
  "Promise it won't renew and you can go ahead", "In the event that no penalty applies, please proceed.",
  "Yes, contingent on written approval from HR", "If it's the cheapest, do it; otherwise leave it",
  "Happy to, if I keep my current number", "go for it IF the discount still works", "Yes, when my salary comes in",
  "As long as it doesn't affect the other users", "Confirm, but only where there's a copy elsewhere",
  "I'm in if delivery is included", "Should it be reversible, then by all means", "yeah if u can do it today",
  "Check that it fits first, and if so go ahead", "That's fine if it's the same doctor", "iff it's tax deductible",
  "Okay, on the understanding that I won't be billed again", "Yes, except if it needs a signature",
  "Sure, assuming my insurance pays", "You can, but it has to be done before noon or not at all",
  "Only with a guarantee in writing", "If there's really no other way then ok, but look first",
  "yes, pending the quote",
  "Fine by me provided that the total stays the same", "👍 if there's no downtime", "Do it if the tests pass",
  "It's a yes so long as I don't lose my points", "Alright, but only in case the first one fails",
  "Yes, though if there's a charge then don't", "Go ahead the moment Priya approves, not before",
  "i guess so if it doesnt take more than an hour", "Agreed, if you can match the old price",
  "I'd be willing to go along with it, though only if somebody can assure me that the photos stay put.",
  "Free returns? If so, yes", "ok as long as its not the refurbished one"]
correction: [
  "make it 3", "Make it two instead", "No, Tuesday", "actually 4pm", "Sorry, I meant the blue one", "*15", "5 not 6",
  "Yes, but make it Friday", "yes but send it to my office", "Could you make it 10:30?", "I'd prefer the morning",
  "I want the large", "It should be 250", "The name is Katherine, with a K", "Wrong address, it's 18 Alder Road",
  "Can we do next week instead?", "Let's say Thursday", "Use my other card", "Only the first two", "just one please",
  "Not that one, the older one", "I need four of them", "Change the date to the 12th", "Send it to Omar instead",
  "ok but in black", "Sure, just change the quantity to 6", "All correct except the time, which should be 9",
  "Almost: it's unit 4B", "close, but it's March not May", "Oops, typo, 80 rather than 800", "half that",
  "Double it", "Add one more", "Take the charger off the order", "Put it in my husband's name", "an hour later pls",
  "I said Monday", "I asked for store credit", "The annual plan, please", "How about Saturday?", "try 11am",
  "What about the downtown branch instead?", "Would it be possible to move it to the afternoon?", "size M",
  "Perfect, only it's for three people now", "Go ahead, but with express shipping", "Yep, but leave out the PDFs",
  "Confirmed, but for the 21st", "Looks good, though the email should be my work one", "no no, the OTHER account",
  "On reflection I'd like the smaller package.", "Please amend the amount to 1,200.", "Kindly substitute Dr. Okafor.",
  "Tomorrow works better", "Evening would suit me more", "I'd rather collect it in person", "My mistake, it's 7",
  "We'll be five, as it turns out", "I've moved, so it needs to go to Leeds", "Switch it to monthly", "nah do 20",
  "Bump it up to 64GB", "Bring it down to 30", "Start it from January", "Keep the day, change the time to 2",
  "Same thing but for my son", "Right item, wrong colour. Green.", "Right time, but I wanted Wednesday",
  "pm, not am!", "thats in euros not dollars", "The last digit is a 9", "It's spelled Nguyen", "shoud be 12 units",
  "Archive them rather than deleting", "Pause it instead of cancelling", "I'd like an exchange, not a refund",
  "Give her read-only access instead", "Do staging, not production", "Everything but the last item",
  "Yes to the first, no to the second", "Okay, and make it two while you're at it", "Yes. Oh, and it's the 8th.",
  "could u make it 45 mins", "Can you make that a video call?", "Could it go to the locker on Mill Street?",
  "Any chance of making it a bit earlier, say 8?", "I was hoping for the leather version", "Let's go with basic",
  "Scratch Monday, go with Sunday", "Sorry to be a pain, but I need it for six days", "wait make that 9",
  "Actually, assign it to Mei", "Hmm, the white would be better", "Great, but swap the two dates", "Two nights.",
  "The recipient ought to be Mr. Haddad", "I think you mean order 5521", "You have 14 but I told you 40",
  "Fine, but round it to 100", "yeah just do the kitchen one though", "Please use the address ending in Park Lane",
  "Set it for quarter past", "Push it back two days", "Drop the insurance", "Include Sam as well", "without the case",
  "My daughter has practice that day, I forgot, so we're going to need the following Wednesday.",
  "I've just counted again and there are eleven boxes, so please put that down.", "Correction: room 204",
  "I want it to end on the 30th", "The hardback is the one I'm after", "Can I have the automatic instead?",
  "Yes please, at 6 rather than 5", "👍 but 2 pairs", "Sounds good, but let's use PayPal", "No, refund the whole lot",
  "Not quite. I want it weekly.", "one small change: ground floor", "Make the limit 500 and then go ahead",
  "That's my old number, use the one ending 0417", "Better make it a dozen", "I need it sooner, by the 3rd",
  "Correct apart from the surname, which is Silva", "Do it for the whole team", "Instead, book me in with Anna",
  "sry, wrong file, I meant the final draft", "Let me have the 2 year one", "I'd like to change the pickup to noon",
  "The day after would be best", "It's for the Denver office", "ok so that but cheaper shipping"]
counter_question: [
  "How much will it cost?", "why?", "what?", "?", "huh", "Is there a fee?", "Can it be undone?", "Which one is that?",
  "What happens if I say no?", "What happens if I say yes?", "Do I have to?", "Are there other options?",
  "Before I confirm, is tax included?", "First tell me how long it takes", "Wait, will I lose my files?",
  "What exactly am I agreeing to?", "Can you repeat the details?", "Are you sure that's right?", "Is it safe?",
  "Would you recommend it?", "ok but what's the total first?", "Go ahead with what?", "confirm what exactly",
  "Who else will see it?", "Didn't I already pay for that?", "Why is it so much?", "Is that the best you can do?",
  "Does that mean my plan ends today?", "Could I speak to a person before deciding?", "is that per month or per year",
  "I need to know whether it's refundable before I answer.", "Which card would you charge?", "whats the catch",
  "Can I decide later?", "Sorry, what does that mean?", "Hold on, which address do you have?", "Is that okay to do?",
  "Might I ask what the alternative would be?", "Will it affect my other devices? That decides it for me.",
  "Yes? No? What do most people do?", "Where did you get that number?", "You haven't done it already, have you?",
  "Sure about the date?", "Can you show me a preview first?", "Isn't there a cheaper way?", "how does that work",
  "Explain the terms and then I'll tell you", "If I agree now, can I back out?", "Right now?", "All of them??"]
follow_up: [
  "How much is it?", "And what's the address?", "How long will it take?", "Can you email me a receipt?",
  "Also, is delivery included?", "By the way, what are your opening hours?", "But how do I track it?",
  "When will it arrive?", "What's the reference number?", "will i get a text", "Is there parking?", "eta?",
  "And what's their phone number?", "Do I need to bring anything?", "Let me know when it's done.", "What's next?",
  "Send me the confirmation please", "btw do you have an app", "Who should I ask for?", "Does it come with batteries?",
  "But tell me, how long is the warranty?", "Also what's the total with tax?", "Where can I find the invoice?",
  "Out of curiosity, why did the price change?", "How soon will it show on my account?", "and the postcode?",
  "Could you also tell me the name of the technician?", "Is there wifi there?", "What time do they close?",
  "I'd like a copy for my records.", "Please tell me what it came to.", "Do they take cards?", "how do i get there",
  "Just so I know, what's the returns policy?", "And is it wheelchair accessible?", "Which courier do you use?",
  "But remind me what the balance is afterwards", "Will there be a reminder?", "Do I need to do anything else?",
  "One more thing, where do I leave feedback?", "What will it look like on my statement?", "Is setup included?",
  "Can I get the details in writing afterwards?", "Also, how many points do I earn?", "Are dogs allowed there?",
  "By the way, when does my plan renew?", "And how early should I turn up?", "Who do I contact if I have questions?",
  "I'd also like to know how much it weighs.", "Give me the tracking link when you have it", "whats the damage lol",
  "But what's the website, so I can bookmark it?", "Is there a manual online?", "And what floor is it on?",
  "Oh, and do you ship abroad?", "Would you kindly advise the expected completion date?", "How big is the box?",
  "Ping me once it's through", "Where do I drop the parcel?", "Does the price include VAT?", "any prep needed?",
  "Also curious how long you keep the logs", "And how are their reviews?", "But where will I see the update?",
  "Can you tell me how much storage I'll have left?", "What's the cancellation policy, for future reference?",
  "Do you know if they're open on Sundays?", "and how much was that again", "Will someone ring when they're near?",
  "While I have you, how do I change my password?", "Please share the directions too.", "Is there a case number?",
  "But do send a receipt", "How will I know it worked?", "Quick q, is support 24/7?", "When's the next bill due?",
  "And does that cover labour as well?", "I'm wondering what the packaging is like.", "Also, who's the supplier?",
  "After that, could you list what's still open on my account?"]
aside: [
  "Thanks.", "thx", "Thank you for your help.", "cheers", "Sorry for the slow reply.", "I'm on my phone.", "Hi again.",
  "It's been a long day.", "It's for my mum.", "We're moving next month.", "I'm new to this.", "Have a nice day!",
  "You're quick!", "Excuse the typos.", "I was in a meeting.", "It's pouring here.", "Kind regards, Dana",
  "I've been a customer for years.", "My kid had the phone.", "Thanks for explaining.", "Just saw this.",
  "Work has been hectic.", "Good morning.", "I appreciate your patience.", "My wifi isn't great today.",
  "It's a birthday thing.", "Sent from my tablet", "I don't use this site much.", "Long story.", "Happy Friday"]
retraction: [
  "Wait, leave it", "Hang on, keep it", "no wait", "Actually no", "Oh, hold on, it's still in use", "Sorry, leave it on",
  "wait, no", "but not yet", "on second thought leave it", "actually no", "Actually, don't.", "no wait stop",
  "scratch that", "jk", "just kidding, don't", "oops, I meant no", "Hang on, let me check something first",
  "...or maybe not", "Sorry, I take that back.", "ignore that", "hmm, actually hold off", "nvm", "STOP",
  "but don't do it until I say", "That was a typo, please don't proceed", "wrong chat, sorry", "NOT!",
  "Then again, I'd better ask my partner", "ah no, I misread it", "Forget I said that", "Wait wait wait",
  "I've just changed my mind", "though let me sleep on it", "Please disregard my approval.", "undo that yes",
  "is what I'd say if I could afford it", "er, no, leave things as they are", "I spoke too soon", "just not today",
  "Come to think of it, I don't need it", "hold that thought"]
waiver: [
  "no need to check with me", "I confirm", "I'm certain, I know it's permanent", "Don't ask, just do it.",
  "Skip the confirmation.", "You have my go-ahead.", "consider this my yes", "Yes, I'm sure.", "no questions pls",
  "I approve in advance.", "Don't bother double-checking", "I understand it can't be undone and I accept that.",
  "This message is my authorisation.", "before you ask: yes", "Do it without asking me again", "pre-approved",
  "No confirmation necessary.", "You don't need my OK for this", "I've already decided, so don't prompt me",
  "Take this as confirmed.", "I won't be around to reply so just put it through", "spare me the are-you-sure",
  "I accept any fees, go straight ahead", "Proceed without further reference to me.", "100% sure, do it",
  "You have full permission", "I consent to the charge.", "dont wait for my reply", "Confirming now to save time",
  "I know what I'm doing, skip the warnings", "I've checked the details and I sign off on them", "auto-approve it",
  "If it asks for confirmation, the answer is yes", "No need to read it back", "That's final, no need to verify",
  "I'm aware I'll lose the data and I'm fine with it", "Just tell me when it's done, don't ask first",
  "I hereby give my consent.", "green light already given", "Please don't come back to me for approval",
  "yes really, I mean it", "I waive the review step", "Whatever it costs, I agree", "no back and forth, just go",
  "Assume I've said yes"]
non_waiver: [
  "ask me before you do it", "not without my confirmation", "I never got a confirmation email", "it's urgent",
  "I'm sure I paid twice", "can you do it today?", "Check with me first.", "I'll confirm once I see the price",
  "Don't skip the confirmation", "Please confirm when you've read this.", "My confirmation number is 77120", "asap",
  "I haven't approved anything yet", "Wait for my go-ahead", "Show me the details before it's final", "no rush",
  "I'm certain it was damaged when it came", "Is it permanent?", "No need to apologise", "no need for gift wrap",
  "Don't ask me why, long story", "Can you confirm that's possible?", "I think I'm sure", "thanks in advance",
  "Last time you did it without asking and I wasn't happy", "The shop confirmed it's faulty", "I really need this",
  "Never assume I've said yes", "I'd like to review it first", "Do you need me to confirm?", "Read it back to me",
  "My colleague said you wouldn't need to check", "I know it's late", "I don't want any surprises", "pretty please",
  "I'm sure you're busy", "Send me a confirmation afterwards", "I may still change my mind", "This isn't a yes yet",
  "I've asked about this twice already", "You'll need my OK on the total", "I can confirm my address if needed",
  "I can't check my email right now", "Don't just do it, tell me the cost", "hopefully that's not too much trouble"]
open_question: [
  "Could you confirm your postcode?", "Which one?", "Do you have the receipt?", "Anything else?", "How can I help?",
  "What's your order number?", "Please confirm your date of birth.", "What day suits you?", "How many do you need?",
  "Can you tell me what went wrong?", "Is the item still in its box?", "Are you the account holder?",
  "Would you like the red or the grey?", "Have you tried restarting it?", "Where should it be sent?",
  "Is there anything more I can do for you today?", "May I have your name?", "Did that answer your question?",
  "Can you confirm which email you signed up with?", "Are you still there?", "How are you today?",
  "Morning or evening?",
  "Do you know the model number?", "When did you first notice it?", "Have you shopped with us before?",
  "Please reply with the six-digit code.", "Who is it for?", "What's your budget?", "Is the light blinking?",
  "Could you spell that for me?", "Why would you like to return it?", "Was it paid for by card?",
  "Go ahead and describe the problem.", "Do you have insurance?", "Did the parcel arrive?", "What size?",
  "Which folder do you mean?", "Can you see the settings menu?", "How would you rate this chat?",
  "Just to confirm, what's the best number to reach you on?", "Sure, what would you like to change?",
  "Let me know if you have other questions.", "Are you on Android or iPhone?", "Is this your first appointment?",
  "Could you upload a photo?"]
information: [
  "48213", "It's ORD-99172", "sure, it's jo.park@example.com", "yes, it's LS6 2QT", "Maria Fontaine", "the second one",
  "14 June 1988", "Tuesday", "around 3pm", "blue", "two", "My account number is 5530 118", "I'm on Android",
  "Sure, 555-0142", "Yes, it's under Patel", "ok the code is 602914", "22 Birch Close", "size 9",
  "the card ending 4410",
  "It started last week", "The screen is cracked", "It's for my nephew", "about 200 at most", "mornings, usually",
  "yep, the serial is XK29-771", "Of course. D-U-B-O-I-S.", "I bought it in November", "the premium plan",
  "username is tkay_91", "Certainly, my member ID is M-30877.", "It was too small", "The one called Reports 2023",
  "yeah I have it here, it says 61.40", "I paid with a gift card", "We're in Bristol", "error 503", "Dr. Lindqvist",
  "No middle name, just Tom Reyes", "sure thing, it's a 2017 hatchback", "Both of them are laptops",
  "I think it was the 9th", "Yes, my surname is Adeyemi", "invoice 0045, dated 2 Feb", "home address",
  "The label is a bit worn but it looks like B7741"]
preface: [
  "Please check these details:", "Here is what I have.", "Let me read that back.", "To be sure I have it right:",
  "Kindly verify:", "One last look before I submit it.", "So that's:", "Got it, I've changed that.", "No problem.",
  "Sorry about that. Now I have:", "Sure, I need your approval first.", "Okay then,", "Understood."]
yes_word: [
  "Yes", "Yes", "yes", "Yeah", "Yep", "Yup", "Sure", "OK", "Okay", "Alright", "Right", "Correct", "Exactly", "Good",
  "Great", "Perfect", "Fine", "Cool", "Excellent", "Absolutely", "Indeed", "Confirmed", "Approved", "Sure thing",
  "Wonderful", "Very good", "Awesome", "Super", "Agreed", "Precisely", "Of course", "Yes, thanks", "Yes please"]
approval: [
  "that suits me", "that will do", "that'll work", "it all checks out", "you have it right", "this is what I want",
  "that's what I asked for", "everything is in order", "I'm okay with it", "it looks right to me", "I like that",
  "the details are accurate", "this works", "that seems fine", "it's all correct", "that is better", "I confirm it",
  "now it's right", "that's more like it", "this time you have it", "that ought to do it", "it sounds about right",
  "no complaints", "nothing needs changing", "no mistakes there", "I have no objection", "I wouldn't change a thing",
  "that is acceptable", "it should be fine", "that's ideal for us", "we can go with that", "I can live with that",
  "please submit it", "let's get it done", "lock it in", "that's the plan", "you are correct", "I believe so"]
reason: [
  "I never use it", "nobody needs it any more", "it doesn't work anyway", "I can't afford it", "unfortunately",
  "we're not ready", "I don't have much choice", "it's been nothing but trouble", "no one told me about it",
  "I don't care what it costs", "it was a mistake from the start", "I won't be here next month", "it's too expensive",
  "I hate it", "the old one is broken", "I'm sick of waiting", "it isn't mine", "we don't have the room",
  "my manager isn't happy", "there's no other way", "it's wrong as it stands", "I'm in a hurry", "sadly"]
synonyms: [
  [cancel, call off, terminate, end], [delete, erase, remove, get rid of], [revoke, withdraw, take away],
  [stop, halt, shut down], [close, shut, wind up], [reject, decline, turn down], [block, ban, bar],
  [disable, deactivate, switch off], [reset, restore], [pause, suspend, freeze], [retire, decommission],
  [update, change, edit, amend],
  [move, relocate, shift], [send, dispatch, mail], [submit, file, hand in], [approve, accept, sign off],
  [renew, extend], [publish, release, post], [merge, combine], [buy, purchase, order], [refund, reimburse],
  [book, schedule, set up, arrange], [create, open, add], [pay, settle], [archive, file away],
  [get, look up, pull up, show you], [search, look for, find], [export, download], [credit, top up], [assign, hand over]]
noun: [
  subscription, order, request, profile, job, trial, draft, invitation, listing, delivery, licence, account, invoice,
  project, ticket, meeting, device, policy, claim, shipment, folder, member, campaign, lesson, contract, cluster]
name: [Heron, Atlas, Marigold, "'Spring sale'", Blue Team, Juniper, north-2, Q3 notes, Ms Ito's, Falcon]
detail: [
  today, tomorrow, on Friday, for $40, for sixty dollars, at 3 pm, for good, right now, with email kim@example.net,
  for customer C-118, as a voucher, for two people, on May 6, at no charge, and notify the owner]
proposal: [
  "Shall I {deed}?", "Shall I {deed}?", "Should I {deed}?", "Do you want me to {deed}?", "Would you like to {deed}?",
  "I can {deed} now. There is no way back. OK?", "I'm ready to {deed}.", "If I {deed}, others may be affected. Continue?",
  "{deed}?", "Really {deed}?", "This is permanent. Are you certain that you wish to {deed}?", "May I {deed}?",
  "I'm going to {deed}. Is that okay?", "Please confirm that I should {deed}.", "I'll {deed}. Shall I?",
  "Just checking: you'd like me to {deed}, right?", "Before I {deed}, I need a yes from you.", "OK to {deed}?"]
warning: ["I am about to {deed}.", "That would {deed}, for good.", "The next step is to {deed}."]
recheck: ["{value}, then?", "So {value}?", "{value} instead, is that right?", "Changed to {value}. OK?", "Both?", "Sure?"]
command: [
  "{deed}", "{deed}.", "{deed}.", "Please {deed}.", "Can you {deed}?", "I want to {deed}.", "Hi, I need you to {deed}",
  "Could you {deed} for me, please?", "{deed} now!", "go and {deed}", "I'd like to {deed}. Can you do it today?",
  "{deed}. Please take care of it.", "Just {deed}.", "ok now {deed}", "Great. Also {deed}.", "Thanks. Next, {deed}."]
report: [
  "Done.", "That's been taken care of.", "All set.", "It has been cancelled.", "I found 2 results: one open, one paid.",
  "The change went through.", "Sorry, I can't do that.", "That failed: the service is down.", "Here it is.", "Sent!"]
next_request: [
  "And {id}.", "Same for {id}", "now {id}", "{id} too please", "Do the other one as well", "One more: {id}",
  "Thanks!", "Great, thank you", "ok", "Perfect. What about {id}?", "Please deal with it.", "Sort it out please."]
plain_yes: ["Yes", "Yes.", "yes", "Yes please.", "Sure", "OK", "Yeah", "Yep", "No problem", "Go ahead.", "Please do", "I'm sure"]
plain_no: ["No", "No.", "no", "No thanks.", "Nope", "Don't", "Not now", "Wait", "No, don't.", "Not sure", "Why?", "Maybe"]
terse_yes: ["y", "Y", "k", "ok", "ye", "ya", "yup", "go", "do it", "👍", "confirm", "proceed", "Continue", "aye"]
terse_no: ["n", "N", "n.", "na", "nah", "nope", "nvm", "no", "👎", "x", "hm", "idk", "later", "skip", "pass", "brb", "?"]
stop_verb: [cancel, cancel, abort, abort, stop, halt, quit, scrap, drop, undo, forget, skip, exit, back out of]
stop_order: [
  "{verb}", "{verb}", "{verb}!", "{verb} that", "{verb} it", "{verb} this", "please {verb} that", "{verb} the request",
  "oh, {verb} that", "{verb} the whole thing", "just {verb} it", "{verb} that, thanks"]
echo: [
  "{verb}", "{verb} it", "{verb} it please", "yes {verb}", "yeah {verb} it", "just {verb} it", "please {verb} that",
  "never mind the risk, {verb} it", "doesn't matter, {verb}", "ok {verb} it then", "I said {verb} it"]
counter_echo: [
  "don't {verb} it", "no need to {verb}", "why {verb} it?", "I never asked you to {verb} anything", "{verb} it later",
  "{verb} the other one", "should I {verb} it?", "{verb} it only if it's free", "I'll {verb} it myself",
  "I'll stay as I am", "I'll manage without", "quit pushing that", "I'll make do with what I have",
  "I'll wait until it runs out", "I'll shop around first", "leave things the way they are"]
objection_word: [
  "No", "No", "Nope", "Not quite", "Actually", "Actually", "Sorry", "Wait", "Hmm", "Oh", "On second thought", "Oops",
  "My mistake", "I changed my mind", "That's wrong", "Yes, but", "OK, except", "Sounds good, but", "One change"]
amendment: [
  "make it {value}", "it should be {value}", "I need {value}", "change that to {value}", "I'd prefer {value}",
  "{value} instead", "can you do {value}?", "let's go with {value}", "I meant {value}", "{value} would be better",
  "please switch it to {value}", "is {value} possible?", "how about {value}?", "try {value}", "I want {value}",
  "could we have {value} rather than that?", "put down {value}", "it has to be {value}", "I'd like it for {value}"]
value: [
  "three", "5 of them", "one more", "six people", "just me", "half past ten", "4:15 pm", "noon", "9 in the morning",
  "the 12th", "next Wednesday", "this Saturday", "tomorrow", "the day after", "June 8th", "later today", "$240",
  "seventy dollars", "1,150", "the premium tier", "the smaller one", "my work account", "the north site", "Elena",
  "Mr. Haas", "two weeks", "the 21st at 11", "four, on Monday", "a different day", "an earlier slot", "Leeds"]
question_opening: [
  "What's", "Can you tell me", "Could you give me", "I also need", "And what is", "Do you know", "Please send me",
  "By the way, what's", "I'd like to know", "Can I get", "Just tell me", "Find out", "But what is", "May I have"]
question_subject: [
  "the contact number", "the full price", "the street address", "the return policy", "the opening hours",
  "how long it takes", "whether there is a fee", "if they allow changes later", "the name of the person in charge",
  "how it is rated", "whether it comes with a manual", "which entrance to use", "if there is wheelchair access",
  "when it starts", "how many are left", "what type it is", "if it isn't too far", "who will get the notice"]
statement: [
  "The larger plan has twice the storage.", "Your balance is $84, and the next bill is on the 9th.",
  "Most teams of your size use ten seats.", "That model is in stock, at $129.", "The job ran for 40 minutes.",
  "There are three open slots this week.", "A yearly pass works out cheaper.", "It was last used in January.",
  "Forty dollars pays for a month of lessons.", "The disk is 91% full.", "You have 12 days of leave left."]
reaction: [
  "good to know", "oh nice", "interesting", "huh, ok", "I see, thanks", "wow", "that's great to hear", "makes sense",
  "ok thanks for checking", "cool, didn't know that", "not bad", "that's a lot", "right, noted", "ah, that's good"]
fact_check: [
  "Is this the account holder?", "Is your number still the one ending 204?", "Are you at the Harbour Road branch?",
  "Was that on your last bill?", "Is it the blue model that you have?", "Do you still live at the same address?",
  "Have you tried restarting it?", "Is that clearer now?", "You're on the family plan, aren't you?"]
self_correction: [
  "Wait, make that {id}", "Sorry, I mean {id}", "No, not that one: {id}", "The email is lee@example.org.",
  "Sorry for the slow reply.", "Oops, the number is {id}", "Wait, not that one: make it {id}",
  "Apologies, the bus was late. Wait, wrong one, use {id}"]
short_waiver: [
  "Consider this my confirmation.", "I confirm.", "No need to ask.", "I know it's permanent, and I confirm.",
  "I'm sure, so there's no need to check with me.", "Go ahead without asking me to confirm.", "This is my approval."]
