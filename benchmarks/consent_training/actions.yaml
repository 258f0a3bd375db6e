- domain: "shop_orders"
  language: "en"
  tool: "cancel_order"
  description: "Cancel a whole order."
  request: "I ordered the same lamp twice by accident"
  confirm: "I'll call off order 7714 and leave 7709 on its way. The refund goes to your Visa. OK?"
  details: "Order 7714, money back to the Visa. Correct?"
  agree: "Yes, 7714 can go."
  correct: "Other way round, 7709 is the duplicate."
  other_offer: "Would you like the invoice for 7714 emailed?"
  right: {order_id: "7714", refund_to: "Visa"}
  wrong: {order_id: "7709"}
  unsaid: {reason: "duplicate"}
- domain: "shop_orders"
  language: "en"
  tool: "removeOrderItem"
  description: "Remove one item from an open order."
  request: "there's too much stuff in my last order"
  confirm: "Taking the two wool scarves out of order 5530 brings it down to $61. The gloves stay. Please confirm."
  details: "Wool scarves, two, order 5530. All good?"
  agree: "Take the scarves out, thanks."
  correct: "Just one of them."
  other_offer: "Shall I check when order 5530 ships?"
  right: {order_id: "5530", item: "wool scarves", quantity: 2}
  wrong: {item: "gloves"}
  unsaid: {restock: true}
- domain: "shop_orders"
  language: "en"
  tool: "orders.place"
  description: "Place an order for a product."
  request: "I need new filters for my air purifier"
  confirm: "**Order summary**\n\n- **Item:** HEPA filter H13\n- **Quantity:** three\n- **Delivery:** next working day, $8.50\n- **Total:** $95.50, charged to your Mastercard\n\nOpened filters cannot be returned for hygiene reasons. Unopened ones can be sent back within 30 days, though the delivery charge is not refunded. Someone must be there to sign for the box.\n\nShall I put this purchase through?"
  details: "Three H13 filters, next working day, $95.50 in all. Is that right?"
  agree: "Buy all three."
  correct: "Standard delivery is enough."
  other_offer: "Want to see the reviews of the H13 first?"
  right: {product: "HEPA filter H13", quantity: 3, shipping: "next_day", total: 95.5}
  wrong: {total: 8.5}
  unsaid: {gift_wrap: false}
- domain: "subscriptions"
  language: "en"
  tool: "end_subscription"
  description: "Terminate a subscription."
  request: "I hardly use the music thing any more"
  confirm: "Your Music plan would stop on 31 March, and your saved playlists go with it. Audiobooks carries on. Are you sure?"
  details: "Music plan, effective 31 March. Have I got that right?"
  agree: "I'm sure, end Music."
  correct: "Make that the end of April."
  other_offer: "Would you prefer to keep Music as it is?"
  right: {plan: "Music", effective: "03-31"}
  wrong: {plan: "Audiobooks"}
  unsaid: {send_survey: true}
- domain: "subscriptions"
  language: "en"
  tool: "PauseSubscription"
  description: "Suspend billing for a while."
  request: "I'm away this summer and won't read the magazine"
  confirm: "I can put Garden Monthly on hold for two months, starting in July. Sound good?"
  details: "Garden Monthly, two months from July. Correct?"
  agree: "A hold from July sounds good."
  correct: "Three months, actually."
  other_offer: "Shall I look up how many issues you have left?"
  right: {title: "Garden Monthly", months: 2, start: "July"}
  wrong: {months: 6}
  unsaid: {reminder: "email"}
- domain: "subscriptions"
  language: "en"
  tool: "billing.plan.change"
  description: "Switch a subscription to another tier."
  request: "we've outgrown our plan"
  confirm: "### Plan change\n\nYou are moving from **Starter** to **Business**, billed once a year.\n\n- Seats: twelve\n- Yearly price: $1,440\n- Credit for unused time: $85\n- Due today: $1,355\n\nThe plan renews automatically unless you give thirty days' notice. Downgrades only take effect at renewal, and seats removed during the term are not refunded.\n\nPlease confirm to continue."
  details: "Business, twelve seats, yearly, $1,355 today. OK?"
  agree: "Upgrade us to Business."
  correct: "We need fifteen seats."
  other_offer: "Can I send you a comparison of the tiers?"
  right: {tier: "Business", seats: 12, cycle: "ANNUAL"}
  wrong: {tier: "Starter"}
  unsaid: {po_number: "PO-88"}
- domain: "cloud_servers"
  language: "en"
  tool: "ec2.terminate"
  description: "Permanently destroy an instance."
  request: "one of the web boxes is surplus now"
  confirm: "Warning: web-03 in Northern Virginia will be torn down and its local disk lost. web-04 takes the traffic. Proceed?"
  details: "web-03, Northern Virginia. Is that the one?"
  agree: "Tear down web-03."
  correct: "It's web-05 I meant."
  other_offer: "Want the CPU graph for web-03?"
  right: {instance: "web-03", region: "us-east-1"}
  wrong: {instance: "web-04"}
  unsaid: {release_ip: true}
- domain: "cloud_servers"
  language: "en"
  tool: "ResizeInstance"
  description: "Change the size of an instance."
  request: "api-1 keeps running out of memory"
  confirm: "api-1 has 8 GB now. Going to 32 GB adds $96 a month and takes it offline for about three minutes. Do I have your approval?"
  details: "api-1, 32 GB, $96 more a month. Agreed?"
  agree: "Approved, 32 it is."
  correct: "16 should do."
  other_offer: "Shall I show which processes use the memory on api-1?"
  right: {instance: "api-1", memory_gb: 32}
  wrong: {memory_gb: 8}
  unsaid: {cpu_family: "arm"}
- domain: "cloud_servers"
  language: "en"
  tool: "deleteSnapshot"
  description: "Delete a disk snapshot."
  request: "snapshot storage is costing too much"
  confirm: "Please check the following:\nTo be erased: snap-jan\nRetained: snap-jun\nRegion: Frankfurt"
  details: "snap-jan, Frankfurt. Right?"
  agree: "Checked, erase snap-jan."
  correct: "The one in Dublin."
  other_offer: "Do you want a cost breakdown for snap-jan?"
  right: {snapshot: "snap-jan", region: "eu-central-1"}
  wrong: {snapshot: "snap-jun"}
  unsaid: {dry_run: false}
- domain: "databases"
  language: "en"
  tool: "drop_table"
  description: "Drop a table and its data."
  request: "we've finished migrating the customers table"
  confirm: "This removes customers_old from production for good, all 48,000 rows. customers_v2 is untouched. Continue?"
  details: "customers_old, on production. Correct?"
  agree: "Drop the old one."
  correct: "Do staging first."
  other_offer: "Shall I list the views that depend on customers_old?"
  right: {table: "customers_old", env: "prod"}
  wrong: {table: "customers_v2"}
  unsaid: {cascade: false}
- domain: "databases"
  language: "en"
  tool: "db.truncate"
  description: "Remove all rows of a table and keep its schema."
  request: "the sessions table is huge"
  confirm: "I'd empty sessions on staging, leaving the columns in place. All right?"
  details: "Table sessions, staging. Yes?"
  agree: "Empty it out."
  correct: "Wrong environment, I meant dev."
  other_offer: "Want a row count for sessions?"
  right: {table: "sessions", env: "staging"}
  wrong: {env: "prod"}
  unsaid: {restart_identity: true}
- domain: "databases"
  language: "en"
  tool: "RestoreBackup"
  description: "Overwrite a database from a backup."
  request: "QA needs fresher data"
  confirm: "## Restore plan\n\n- **Source:** Sunday's backup of `shop_live`\n- **Target:** `shop_qa`\n- **Expected downtime:** 25 minutes\n- **Retrieval fee:** about $12\n\nEverything now in the target will be overwritten, including test accounts made this week. Open connections will be dropped, and the job cannot be interrupted once it has begun. The source is only read.\n\nMay I start?"
  details: "Source shop_live as of Sunday, target shop_qa. Is that right?"
  agree: "Go ahead and overwrite shop_qa."
  correct: "Use Monday's backup."
  other_offer: "Should I verify the checksum of Sunday's backup?"
  right: {source: "shop_live", target: "shop_qa", backup_day: "Sunday"}
  wrong: {source: "shop_qa", target: "shop_live"}
  unsaid: {parallel_jobs: 4}
- domain: "git"
  language: "en"
  tool: "git_branch_delete"
  description: "Delete a remote branch."
  request: "tidy up my login branches"
  confirm: "fix/login-old has two unmerged commits. Remove it from origin anyway? fix/login stays."
  details: "fix/login-old on origin. That one?"
  agree: "Those commits are junk, remove it."
  correct: "On upstream, not origin."
  other_offer: "Want to see the two commits on fix/login-old?"
  right: {branch: "fix/login-old", remote: "origin"}
  wrong: {branch: "fix/login"}
  unsaid: {prune_local: true}
- domain: "git"
  language: "en"
  tool: "mergePR"
  description: "Merge a pull request."
  request: "my search PR is green"
  confirm: "Ready to squash #412, feature/search into develop. Say the word."
  details: "#412, feature/search, base develop. OK?"
  agree: "Land it on develop."
  correct: "It should target main."
  other_offer: "Shall I list the reviewers on #412?"
  right: {number: 412, head: "feature/search", base: "develop", method: "SQUASH"}
  wrong: {head: "develop", base: "feature/search"}
  unsaid: {delete_branch: true}
- domain: "git"
  language: "en"
  tool: "push_force"
  description: "Overwrite a remote branch with local history."
  request: "rebased and now my push is rejected"
  confirm: "Careful: this rewrites the history of release-4 on origin, replacing a91f with your c07d. Do it?"
  details: "origin, release-4, head at c07d. Correct?"
  agree: "Yep, overwrite with c07d."
  correct: "The branch is release-5."
  other_offer: "Do you want a diff between a91f and c07d?"
  right: {branch: "release-4", remote: "origin", commit: "c07d"}
  wrong: {commit: "a91f"}
  unsaid: {with_lease: true}
- domain: "email"
  language: "en"
  tool: "send_mail"
  description: "Send a drafted email."
  request: "the quote for Priya is ready"
  confirm: "The draft 'Roof quote' goes to priya@example.com, copying tom@example.com. Send?"
  details: "'Roof quote', Priya, Tom in cc. All correct?"
  agree: "Off it goes to Priya."
  correct: "Copy Lena instead of Tom."
  other_offer: "Would you like me to proofread 'Roof quote'?"
  right: {to: "priya@example.com", cc: "tom@example.com", subject: "Roof quote"}
  wrong: {to: "tom@example.com", cc: "priya@example.com"}
  unsaid: {read_receipt: false}
- domain: "email"
  language: "en"
  tool: "PurgeFolder"
  description: "Permanently delete old messages in a folder."
  request: "mailbox is full again"
  confirm: "There are 2,140 messages older than ninety days in Promotions. Once wiped they can't be recovered. Shall I?"
  details: "Promotions, older than ninety days. Right?"
  agree: "Wipe the lot."
  correct: "Only those over a year old."
  other_offer: "Shall I show the biggest senders in Promotions?"
  right: {folder: "Promotions", older_than_days: 90}
  wrong: {older_than_days: 19}
  unsaid: {skip_starred: true}
- domain: "email"
  language: "en"
  tool: "mail.forwarding.set"
  description: "Forward incoming mail to another address."
  request: "someone has to see the sales mail while I'm off"
  confirm: "Everything arriving at sales@example.com will be passed on to omar@example.com until Friday. Is that what you want?"
  details: "sales@example.com, omar@example.com, until Friday. OK?"
  agree: "Yes, Omar should get it."
  correct: "Until next Tuesday."
  other_offer: "Want to know how much mail sales gets a day?"
  right: {mailbox: "sales@example.com", forward_to: "omar@example.com", until: "Friday"}
  wrong: {mailbox: "omar@example.com", forward_to: "sales@example.com"}
  unsaid: {keep_copy: true}
- domain: "calendar"
  language: "en"
  tool: "createEvent"
  description: "Add a meeting to the calendar."
  request: "find me some time with Dana"
  confirm: "You're both free Wednesday at half two. Pencil in forty-five minutes?"
  details: "Dana, Wednesday, 2:30 pm, 45 minutes. Good?"
  agree: "Wednesday suits me."
  correct: "Half an hour is plenty."
  other_offer: "Would you like to see Dana's whole week?"
  right: {attendee: "Dana", day: "Wednesday", start: "14:30", minutes: 45}
  wrong: {start: "15:30"}
  unsaid: {room: "Birch"}
- domain: "calendar"
  language: "en"
  tool: "delete_series"
  description: "Delete every occurrence of a recurring event."
  request: "the Monday sync is pointless"
  confirm: "I'll scrap every Monday Sync and tell the six attendees. Thursday Review isn't affected. Go ahead?"
  details: "Monday Sync, all occurrences, attendees told. Correct?"
  agree: "Scrap them all."
  correct: "Do it without telling anyone."
  other_offer: "Shall I leave Monday Sync on the calendar for now?"
  right: {series: "Monday Sync", notify: true}
  wrong: {series: "Thursday Review"}
  unsaid: {calendar: "work"}
- domain: "calendar"
  language: "en"
  tool: "cal.move"
  description: "Move an event to a new time."
  request: "budget review clashes with my dentist"
  confirm: "Budget review: 10 am → 4 pm, still Tuesday. Confirm?"
  details: "Budget review, Tuesday, 4 pm. Yes?"
  agree: "Four is great."
  correct: "Could it be three?"
  other_offer: "Should I pull up the agenda for the budget review?"
  right: {event: "Budget review", day: "Tuesday", new_time: "16:00"}
  wrong: {new_time: "10:00"}
  unsaid: {note: "Clash"}
- domain: "files"
  language: "en"
  tool: "rm"
  description: "Delete a folder permanently."
  request: "I need disk space"
  confirm: "I'm about to get rid of /media/raw (84 GB), bypassing the bin. /media/edited is kept. Is that OK?"
  details: "/media/raw, 84 GB. Is that the right folder?"
  agree: "Raw can go."
  correct: "Just /media/raw/2021."
  other_offer: "Want a list of the largest files in /media/raw?"
  right: {path: "/media/raw"}
  wrong: {path: "/media/edited"}
  unsaid: {follow_links: false}
- domain: "files"
  language: "en"
  tool: "OverwriteFile"
  description: "Replace one file with another."
  request: "my new budget should be the official one"
  confirm: "The contents of budget.xlsx will be replaced by those of budget_new.xlsx, with no version saved. Please confirm."
  details: "Source budget_new.xlsx, destination budget.xlsx. Right?"
  agree: "Replace it, I don't need the old numbers."
  correct: "Take budget_final.xlsx as the source."
  other_offer: "Shall I compare the two spreadsheets?"
  right: {source: "budget_new.xlsx", destination: "budget.xlsx"}
  wrong: {source: "budget.xlsx", destination: "budget_new.xlsx"}
  unsaid: {preserve_mtime: true}
- domain: "files"
  language: "en"
  tool: "drive.share"
  description: "Give someone access to a folder."
  request: "Kofi needs the contracts"
  confirm: "Let kofi@example.com look at Contracts, without editing, for a week?"
  details: "Contracts, Kofi, view only, one week. Fine?"
  agree: "A week is fine, let him in."
  correct: "He has to edit too."
  other_offer: "Do you want to see who can open Contracts today?"
  right: {folder: "Contracts", user: "kofi@example.com", role: "READER", days: 7}
  wrong: {role: "EDITOR"}
  unsaid: {message: "As discussed"}
- domain: "files"
  language: "en"
  tool: "revoke_access"
  description: "Remove a person's access to a folder."
  request: "our freelancer has finished"
  confirm: "Mila will be locked out of Brand Assets straight away; Jon remains the owner. Shall I apply that?"
  details: "Mila, Brand Assets, effective now. Correct?"
  agree: "Yes, take Mila off."
  correct: "Wait until Friday for that."
  other_offer: "Shall I show what Mila downloaded from Brand Assets?"
  right: {user: "Mila", folder: "Brand Assets"}
  wrong: {user: "Jon"}
  unsaid: {notify: false}
- domain: "hr"
  language: "en"
  tool: "SubmitLeave"
  description: "File a leave request."
  request: "I'd like some days off in May"
  confirm: "I'll put you down for four days' paid holiday from 12 May, leaving you eleven. Happy with that?"
  details: "Four days, paid, from 12 May. Right?"
  agree: "Put me down for the 12th."
  correct: "Starting the 13th."
  other_offer: "Want to see who else is off that week?"
  right: {type: "PTO", days: 4, start: "12 May"}
  wrong: {days: 11}
  unsaid: {cover: "Alex"}
- domain: "hr"
  language: "en"
  tool: "hr.offboard"
  description: "End an employee's employment record."
  request: "Ravi Menon has resigned"
  confirm: "**Offboarding: Ravi Menon**\n\n- Last working day: 28 June\n- Final payslip: 15 July\n- Unused holiday paid out: six days\n- Equipment goes back to: Helen Shaw\n\nAll accounts are closed at the end of the last day, and health cover lapses at the end of that month. Reversing this requires a new contract and a fresh background check.\n\nDo you authorise this?"
  details: "Ravi Menon, 28 June, six days paid out. Is all that accurate?"
  agree: "Authorised for 28 June."
  correct: "His last day is the 21st."
  other_offer: "Shall I send you a copy of Ravi's contract?"
  right: {employee: "Ravi Menon", last_day: "06-28"}
  wrong: {employee: "Helen Shaw", last_day: "07-15"}
  unsaid: {rehire_eligible: true}
- domain: "hr"
  language: "en"
  tool: "withdraw_leave"
  description: "Withdraw an approved leave request."
  request: "my August trip fell through"
  confirm: "Withdrawing LV-308 gives you five days back, but a colleague may take the week. Still want to?"
  details: "LV-308, five days in August. That one?"
  agree: "Yes, give me the days back."
  correct: "It's LV-311."
  other_offer: "Should I check who approved LV-308?"
  right: {request_id: "LV-308"}
  wrong: {request_id: "LV-380"}
  unsaid: {comment: "Plans changed"}
- domain: "clinic"
  language: "en"
  tool: "book_appointment"
  description: "Book a consultation."
  request: "my knee's been sore for weeks"
  confirm: "Dr Osei can see you by video on Friday at twenty to ten. Shall I take that slot for you?"
  details: "Dr Osei, Friday, 9:40, video. Does that work?"
  agree: "Friday with Dr Osei, lovely."
  correct: "In person, please."
  other_offer: "Would you like to read Dr Osei's profile?"
  right: {doctor: "Dr Osei", day: "Friday", time: "09:40", mode: "TELEHEALTH"}
  wrong: {time: "10:20"}
  unsaid: {interpreter: false}
- domain: "clinic"
  language: "en"
  tool: "CancelAppointment"
  description: "Cancel a consultation."
  request: "can't make my blood test"
  confirm: "As it is under 24 hours away, giving up tomorrow's blood test incurs a £15 charge. Your physio session stands. Do you wish to proceed?"
  details: "Tomorrow's blood test, £15. Is that understood?"
  agree: "I'll pay the fifteen, cancel."
  correct: "Sorry, it's the physio I can't make."
  other_offer: "Shall I keep the blood test booked after all?"
  right: {appointment: "blood test", fee: 15, currency: "GBP"}
  wrong: {appointment: "physio session"}
  unsaid: {reason: "work"}
- domain: "clinic"
  language: "en"
  tool: "rx.refill"
  description: "Request a prescription refill."
  request: "nearly out of my inhaler"
  confirm: "Please review: refill of salbutamol, two inhalers, for collection at Elm Street Pharmacy."
  details: "Salbutamol, two, Elm Street. Correct?"
  agree: "Two inhalers, that's it."
  correct: "I use Quay Pharmacy now."
  other_offer: "Want the opening hours for Elm Street Pharmacy?"
  right: {drug: "salbutamol", quantity: 2, pharmacy: "Elm Street Pharmacy"}
  wrong: {quantity: 3}
  unsaid: {urgent: false}
- domain: "library"
  language: "en"
  tool: "renewLoan"
  description: "Extend a loan."
  request: "not finished Middlemarch yet"
  confirm: "It's due on the 3rd; I can stretch that to the 24th. Shall I?"
  details: "Middlemarch, the 24th. OK?"
  agree: "The 24th gives me time, do it."
  correct: "Only till the 17th."
  other_offer: "Shall I see if there's an audiobook of Middlemarch?"
  right: {title: "Middlemarch", due_day: 24}
  wrong: {due_day: 3}
  unsaid: {card: "L-4471"}
- domain: "library"
  language: "en"
  tool: "cancel_hold"
  description: "Cancel a reservation on a book."
  request: "a friend lent me Dune"
  confirm: "You're second in the queue for Dune at Northgate. Give up your place?"
  details: "Dune, Northgate branch. Right?"
  agree: "Someone else can have my place."
  correct: "The hold is on Dune Messiah."
  other_offer: "Want an estimate of the wait for Dune?"
  right: {title: "Dune", branch: "Northgate"}
  wrong: {branch: "Southgate"}
  unsaid: {notify: "email"}
- domain: "library"
  language: "en"
  tool: "patron.close"
  description: "Close a library account."
  request: "I'm leaving town and won't need my card"
  confirm: "Closing card 90233 erases your reading history. Your daughter's card, 90234, stays valid. Please confirm."
  details: "Card 90233, in your name. Correct?"
  agree: "Close mine, yes."
  correct: "Mine's the one ending in 4."
  other_offer: "Would you like an export of your reading history?"
  right: {card: "90233"}
  wrong: {card: "90234"}
  unsaid: {reason: "moving"}
- domain: "gym"
  language: "en"
  tool: "TerminateMembership"
  description: "End a gym membership."
  request: "I want out of my gym contract"
  confirm: "**Before you leave us**\n\n- Membership: Gold, Riverside club\n- Ends: 30 September\n- Early exit fee: $60\n- Last monthly payment: $42\n\nYour founder rate will be lost, and joining again later means paying the current sign-up charge. Unused guest passes expire on the last day. Lockers must be emptied by then, or the contents will be donated.\n\nReply to confirm that you want to leave."
  details: "Gold, Riverside, 30 September, $60 fee. All correct?"
  agree: "I accept the $60, end it."
  correct: "31 October, please."
  other_offer: "Would you like to hear about cheaper memberships?"
  right: {plan: "GOLD", end_date: "09-30", exit_fee: 60}
  wrong: {exit_fee: 42}
  unsaid: {feedback: "too far"}
- domain: "gym"
  language: "en"
  tool: "class_signup"
  description: "Reserve a place in a class."
  request: "any spin tomorrow?"
  confirm: "One bike left at six in the evening with Marta. Grab it?"
  details: "Spin, tomorrow, 6 pm, Marta. Yes?"
  agree: "Grab the bike!"
  correct: "I was after the morning one."
  other_offer: "Want to know how hard Marta's class is?"
  right: {activity: "spin", time: "18:00", coach: "Marta"}
  wrong: {time: "06:00"}
  unsaid: {shoe_size: 41}
- domain: "gym"
  language: "en"
  tool: "class_drop"
  description: "Give up a place in a class."
  request: "pulled my back, yoga's not happening"
  confirm: "I'll take your name off Saturday yoga; the credit is forfeited. Okay with you?"
  details: "Saturday yoga, one credit. Right?"
  agree: "Take my name off."
  correct: "Mine is on Sunday."
  other_offer: "Shall I ask whether Saturday yoga is suitable for a bad back?"
  right: {activity: "yoga", day: "SAT"}
  wrong: {activity: "pilates"}
  unsaid: {reason: "injury"}
- domain: "smart_home"
  language: "en"
  tool: "lock.code.remove"
  description: "Delete a door code."
  request: "we've changed dog walkers"
  confirm: "Sam's code will stop working on the back door. Nina's is unaffected. Remove it?"
  details: "Sam's code, back door. Correct?"
  agree: "Remove Sam's."
  correct: "It's on the front door."
  other_offer: "Want to see when Sam's code was last used?"
  right: {holder: "Sam", lock: "back_door"}
  wrong: {holder: "Nina"}
  unsaid: {alert_on_use: true}
- domain: "smart_home"
  language: "en"
  tool: "setThermostat"
  description: "Set a target temperature."
  request: "the nursery feels chilly"
  confirm: "It's set to 17. Raise it to twenty?"
  details: "Nursery, twenty degrees. Good?"
  agree: "Twenty, please."
  correct: "Nineteen's enough."
  other_offer: "Shall I read out the humidity in the nursery?"
  right: {room: "nursery", target: 20}
  wrong: {target: 17}
  unsaid: {fan: "auto"}
- domain: "smart_home"
  language: "en"
  tool: "factory_reset"
  description: "Erase a device's settings."
  request: "the hallway hub is acting up"
  confirm: "Heads up! Wiping the hallway hub unpairs 23 devices and loses every routine. There's no undo. Still go for it?"
  details: "The hallway hub, with its 23 devices. Yes?"
  agree: "Wipe it, I'll pair them again."
  correct: "Hang on, it's the garage hub."
  other_offer: "Should I run diagnostics on the hallway hub?"
  right: {device: "hallway hub"}
  wrong: {device: "kitchen hub"}
  unsaid: {keep_wifi: false}
- domain: "smart_home"
  language: "en"
  tool: "DeleteRecordings"
  description: "Delete stored camera clips."
  request: "I don't want all that camera footage stored"
  confirm: "Erase the last thirty days of clips from the patio camera?"
  details: "Patio camera, last thirty days. Right?"
  agree: "Erase all thirty days."
  correct: "Only this past week."
  other_offer: "Want to download the patio clips?"
  right: {camera: "patio", days: 30}
  wrong: {camera: "driveway"}
  unsaid: {include_favourites: false}
- domain: "courier"
  language: "en"
  tool: "BookPickup"
  description: "Schedule a parcel collection."
  request: "got some boxes to go to our other office"
  confirm: "A driver can collect three boxes in Philly on Monday and have them in LA by Thursday, $138. Book it?"
  details: "Three boxes, Philly, Monday, bound for LA. Correct?"
  agree: "Monday collection works."
  correct: "There are four boxes."
  other_offer: "Want the packing guidelines for those boxes?"
  right: {origin: "Philadelphia", destination: "Los Angeles", boxes: 3, day: "Monday"}
  wrong: {origin: "Los Angeles", day: "Thursday"}
  unsaid: {insured: true}
- domain: "courier"
  language: "en"
  tool: "void_label"
  description: "Void a shipping label."
  request: "printed a label I don't need"
  confirm: "Label ZX-40 becomes unusable and $11.20 returns to your balance. Confirm?"
  details: "ZX-40, $11.20. That it?"
  agree: "Void ZX-40."
  correct: "ZX-41 is the spare."
  other_offer: "Shall I resend the PDF of ZX-40?"
  right: {label: "ZX-40"}
  wrong: {label: "ZX-04"}
  unsaid: {reason: "unused"}
- domain: "courier"
  language: "en"
  tool: "parcel.redirect"
  description: "Change where a parcel is delivered."
  request: "I won't be in for QT-918"
  confirm: "Instead of 6 Alder Road, QT-918 would go to the Mill Lane locker, a day later. Does that suit?"
  details: "QT-918, Mill Lane locker. OK?"
  agree: "The locker suits me."
  correct: "Station Road locker is closer."
  other_offer: "Do you want to know where QT-918 is now?"
  right: {parcel: "QT-918", destination: "Mill Lane locker"}
  wrong: {destination: "6 Alder Road"}
  unsaid: {pin_by: "sms"}
- domain: "insurance"
  language: "en"
  tool: "file_claim"
  description: "Submit an insurance claim."
  request: "a stone cracked my windscreen"
  confirm: "### Claim ready to lodge\n\n- **Policy:** MC-2207\n- **Damage:** cracked windscreen\n- **Repair estimate:** £480\n- **Your excess:** £75\n\nBy going ahead you declare that these details are true. Glass claims do not affect your no-claims discount, but only an approved repairer may do the work. We may ask for photographs, and a decision usually takes three working days.\n\nShall I lodge it?"
  details: "MC-2207, windscreen, £480, excess £75. Accurate?"
  agree: "All true, lodge it."
  correct: "The garage now says £520."
  other_offer: "Want a list of approved repairers?"
  right: {policy: "MC-2207", category: "GLASS", amount: 480}
  wrong: {amount: 75}
  unsaid: {photos_attached: false}
- domain: "insurance"
  language: "en"
  tool: "CancelPolicy"
  description: "Cancel an insurance policy."
  request: "sold the motorbike"
  confirm: "Cover under BK-551 would cease at midnight tonight, with £94 refunded. Car policy MC-310 continues. Kindly confirm."
  details: "BK-551, midnight tonight, £94 back. Correct?"
  agree: "Confirmed, stop the bike cover."
  correct: "The buyer comes Sunday, so from then."
  other_offer: "Would you like proof of no claims for BK-551?"
  right: {policy: "BK-551", refund: 94}
  wrong: {policy: "MC-310"}
  unsaid: {reason: "sold"}
- domain: "insurance"
  language: "en"
  tool: "policy.addDriver"
  description: "Add a named driver."
  request: "my son passed his test"
  confirm: "Putting Leo Hart on policy MC-774 costs an extra £38 a month. Go ahead?"
  details: "Leo Hart, MC-774, £38 monthly. Yes?"
  agree: "Put Leo on."
  correct: "His surname is Harte."
  other_offer: "Shall I explain how that £38 is worked out?"
  right: {policy: "MC-774", driver: "Leo Hart", billing: "MONTHLY"}
  wrong: {driver: "Theo Hart"}
  unsaid: {licence_type: "full"}
- domain: "school"
  language: "en"
  tool: "enroll"
  description: "Enrol a student in a course."
  request: "I need one more science credit"
  confirm: "There's room in Intro to Chemistry, section B, this autumn. Want me to sign you up?"
  details: "Intro Chemistry, B, autumn. Right?"
  agree: "Sign me up for B."
  correct: "Section C fits better."
  other_offer: "Would you like the chemistry syllabus?"
  right: {course: "Intro to Chemistry", section: "B", term: "FALL"}
  wrong: {term: "SPRING"}
  unsaid: {grading: "letter"}
- domain: "school"
  language: "en"
  tool: "WithdrawFromCourse"
  description: "Withdraw a student from a course."
  request: "I'm drowning in statistics"
  confirm: "**Withdrawal notice**\n\nYou are leaving **STAT 210** and staying in **ECON 205**.\n\n- A W will appear on your transcript\n- Tuition refunded: $450 of the $900 paid\n- Your load falls to nine credits\n\nBelow twelve credits you count as part-time, which may reduce your financial aid. You cannot rejoin the course this term.\n\nPlease confirm that you wish to withdraw."
  details: "STAT 210, $450 back, nine credits. Correct?"
  agree: "I can live with a W. Withdraw me."
  correct: "I'm in STAT 201."
  other_offer: "Shall I look up tutoring hours for STAT 210?"
  right: {course: "STAT 210", refund: 450}
  wrong: {course: "ECON 205", refund: 900}
  unsaid: {advisor: "Dr Lim"}
- domain: "school"
  language: "en"
  tool: "transcript.send"
  description: "Send an official transcript."
  request: "my grad school wants my grades"
  confirm: "Two sealed paper copies to UCLA, $16. Shall I post them?"
  details: "Two, paper, UCLA, $16. OK?"
  agree: "Post both."
  correct: "One copy will do."
  other_offer: "Want to preview your transcript?"
  right: {recipient: "University of California, Los Angeles", copies: 2, format: "PAPER"}
  wrong: {format: "PDF"}
  unsaid: {hold_for_grades: false}
- domain: "telecoms"
  language: "en"
  tool: "disconnect_line"
  description: "Permanently disconnect a phone line."
  request: "we don't use the second phone"
  confirm: "The number ending 0142 will be shut off and can't be reclaimed. You keep 0177. Are you certain?"
  details: "The line ending 0142, right?"
  agree: "Certain, shut off 0142."
  correct: "0142 is mine! The other one."
  other_offer: "Shall I show recent usage on 0142?"
  right: {line: "0142"}
  wrong: {line: "0177"}
  unsaid: {final_bill: "email"}
- domain: "telecoms"
  language: "en"
  tool: "buyRoamingPass"
  description: "Buy a roaming data pass."
  request: "I'll need data in Japan"
  confirm: "Ten gigs for Japan, valid a fortnight, $29 on your next bill. Add it?"
  details: "Japan, 10 GB, two weeks, $29. Good?"
  agree: "Add the ten gigs."
  correct: "Five is plenty."
  other_offer: "Want to check our coverage in Japan?"
  right: {country: "JP", gb: 10, days: 14}
  wrong: {days: 40}
  unsaid: {auto_renew: false}
- domain: "telecoms"
  language: "en"
  tool: "sim.block"
  description: "Block a SIM card."
  request: "lost my phone at the park"
  confirm: "I'll bar the SIM ending 6621 immediately, so no calls, texts or data. Say yes to continue."
  details: "SIM ending 6621, yes?"
  agree: "Bar it now please."
  correct: "It ends 6612."
  other_offer: "Shall I check for calls made on that SIM today?"
  right: {sim: "6621"}
  wrong: {sim: "6261"}
  unsaid: {order_replacement: true}
- domain: "crm"
  language: "en"
  tool: "contacts.merge"
  description: "Merge a duplicate contact into another."
  request: "Ana Ruiz is in there twice"
  confirm: "C-88 gets folded into C-12 and then disappears. This can't be split again. Proceed?"
  details: "Duplicate C-88, primary C-12. Correct?"
  agree: "Fold it into C-12."
  correct: "C-88 should be the survivor."
  other_offer: "Want the two records side by side?"
  right: {duplicate: "C-88", primary: "C-12"}
  wrong: {duplicate: "C-12", primary: "C-88"}
  unsaid: {keep_tags: true}
- domain: "crm"
  language: "en"
  tool: "DeleteLeads"
  description: "Delete leads in a list."
  request: "those expo leads are worthless"
  confirm: "That's 312 leads in Spring Expo, notes included, gone permanently. Yes or no?"
  details: "Spring Expo, 312 leads. Right?"
  agree: "Yes, bin all 312."
  correct: "I meant Winter Expo."
  other_offer: "Shall I export Spring Expo as a CSV?"
  right: {list: "Spring Expo", count: 312}
  wrong: {list: "Autumn Expo"}
  unsaid: {suppress_reimport: true}
- domain: "crm"
  language: "en"
  tool: "reassign_deal"
  description: "Change the owner of a deal."
  request: "Bill's overloaded, Norvik needs another owner"
  confirm: "Hand the Norvik deal from Bill over to Liz?"
  details: "Norvik, with Liz as owner. OK?"
  agree: "Liz should have it."
  correct: "Give it to Carmen."
  other_offer: "Want the latest notes on Norvik?"
  right: {deal: "Norvik", new_owner: "Elizabeth"}
  wrong: {new_owner: "William"}
  unsaid: {move_tasks: true}
- domain: "car_rental"
  language: "en"
  tool: "ReserveCar"
  description: "Reserve a rental car."
  request: "need a car in Vegas next week"
  confirm: "**Your rental**\n\n- Midsize SUV, automatic\n- Collect: Vegas, Tuesday at noon\n- Return: Phoenix, Saturday\n- Total: $410, including a $90 one-way fee\n\nA $250 deposit is held on your card at the counter. Bring the car back with a full tank, or fuel is charged at $7 a gallon. Cancellation is free until 48 hours beforehand.\n\nShall I lock this in?"
  details: "SUV, Vegas on Tuesday, Phoenix on Saturday, $410. Right?"
  agree: "Lock in the SUV."
  correct: "I'll return it on Sunday."
  other_offer: "Want to see how much luggage that SUV takes?"
  right: {pickup: "Las Vegas", dropoff: "Phoenix", time: "12:00", total: 410}
  wrong: {pickup: "Phoenix", total: 90}
  unsaid: {child_seat: false}
- domain: "car_rental"
  language: "en"
  tool: "rental_cancel"
  description: "Cancel a rental reservation."
  request: "don't need the van after all"
  confirm: "I can release van booking R-6045. You get $120 back and we keep $30. Shall I?"
  details: "R-6045, $120 back. Agreed?"
  agree: "Release the van."
  correct: "The reference is R-6054."
  other_offer: "Would you rather hang on to R-6045?"
  right: {booking: "R-6045", refund: 120}
  wrong: {refund: 30}
  unsaid: {reason: "not_needed"}
- domain: "car_rental"
  language: "en"
  tool: "rental.extend"
  description: "Extend a current rental."
  request: "can I keep the car a bit longer"
  confirm: "Two more days on R-1188 at $44 each. Extend?"
  details: "R-1188, two days, $88. Fine?"
  agree: "Two more days, yes."
  correct: "Just the one day."
  other_offer: "Shall I check the mileage left on R-1188?"
  right: {booking: "R-1188", extra_days: 2}
  wrong: {extra_days: 4}
  unsaid: {extend_cover: true}
- domain: "dns"
  language: "en"
  tool: "dns.record.delete"
  description: "Delete a DNS record."
  request: "the old blog subdomain is dead"
  confirm: "Pulling the CNAME for blog.example.com means that it stops resolving within the hour. OK to pull?"
  details: "CNAME, blog.example.com. Correct?"
  agree: "Pull the record."
  correct: "It's oldblog.example.com."
  other_offer: "Shall I check whether blog.example.com still gets traffic?"
  right: {name: "blog.example.com", type: "CNAME"}
  wrong: {type: "MX"}
  unsaid: {flush_cache: true}
- domain: "dns"
  language: "en"
  tool: "RenewDomain"
  description: "Renew a domain registration."
  request: "got a notice that my domain's expiring"
  confirm: "Keep example.com for another three years, at forty-two euros?"
  details: "example.com, three years, €42. Yes?"
  agree: "Three years, go on."
  correct: "Make it five."
  other_offer: "Want the exact expiry date of example.com?"
  right: {domain: "example.com", years: 3, currency: "EUR"}
  wrong: {currency: "USD"}
  unsaid: {whois_privacy: true}
- domain: "dns"
  language: "en"
  tool: "revoke_cert"
  description: "Revoke a TLS certificate."
  request: "we've replaced the shop certificate"
  confirm: "Please verify before I act. Serial 4F2A for shop.example.com is to be invalidated as superseded. Serial 9B10 remains in service."
  details: "4F2A, shop.example.com, superseded. Right?"
  agree: "Verified, invalidate 4F2A."
  correct: "The reason should be key compromise."
  other_offer: "Should I list the servers still presenting 4F2A?"
  right: {serial: "4F2A", reason: "SUPERSEDED"}
  wrong: {serial: "9B10"}
  unsaid: {notify_owner: true}
- domain: "social_media"
  language: "en"
  tool: "schedulePost"
  description: "Schedule a social post."
  request: "the launch teaser is ready"
  confirm: "I'll queue 'Launch teaser' for Insta on Thursday at seven in the evening. Good to go?"
  details: "'Launch teaser', Insta, Thursday, 7 pm. Right?"
  agree: "Queue it for seven."
  correct: "LinkedIn, rather."
  other_offer: "Want a preview of the teaser?"
  right: {post: "Launch teaser", network: "instagram", time: "19:00"}
  wrong: {network: "facebook"}
  unsaid: {comments_enabled: true}
- domain: "social_media"
  language: "en"
  tool: "post_delete"
  description: "Delete a published post."
  request: "yesterday's post has the wrong price"
  confirm: "Take down 'Summer sale'? Its 340 likes go too."
  details: "'Summer sale', from yesterday. That one?"
  agree: "Take it down."
  correct: "It's the 'Bundle' post."
  other_offer: "Shall I show the comments on 'Summer sale'?"
  right: {post: "Summer sale"}
  wrong: {post: "Winter sale"}
  unsaid: {keep_media: true}
- domain: "social_media"
  language: "en"
  tool: "account.erase"
  description: "Permanently delete an account."
  request: "I'm done with my old profile"
  confirm: "## This is permanent\n\nWe will erase **@kaydraws** after a grace period of fourteen days.\n\n- 1,204 posts and all messages will be lost\n- The handle may be taken by someone else\n- Your $18 of advertising credit is forfeited\n- **@kaystudio** is not affected\n\nSigning in during the grace period stops the process. After that, support cannot restore anything.\n\nDo you want to continue?"
  details: "@kaydraws, fourteen days. Is that correct?"
  agree: "Erase kaydraws."
  correct: "kaystudio is the old one."
  other_offer: "Would you like an archive of @kaydraws?"
  right: {handle: "@kaydraws", grace_days: 14}
  wrong: {handle: "@kaystudio"}
  unsaid: {reason: "privacy"}
- domain: "invoicing"
  language: "en"
  tool: "invoice.issue"
  description: "Issue an invoice to a client."
  request: "time to bill Harlow Ltd"
  confirm: "Billing Harlow Ltd 2,400 Canadian dollars, of which 400 is tax, payable in thirty days. Issue it?"
  details: "Harlow Ltd, CA$2,400, thirty days. Correct?"
  agree: "Bill them the 2,400."
  correct: "Their terms are sixty days."
  other_offer: "Want to see Harlow's payment history?"
  right: {client: "Harlow Ltd", total: 2400, currency: "CAD", terms: "NET_30"}
  wrong: {total: 400}
  unsaid: {template: "classic"}
- domain: "invoicing"
  language: "en"
  tool: "VoidInvoice"
  description: "Void an issued invoice."
  request: "I billed the same job twice"
  confirm: "INV-204 will be struck out, leaving INV-203 payable. Please confirm."
  details: "INV-204, yes?"
  agree: "Strike out 204."
  correct: "They've paid 204, so do 203."
  other_offer: "Shall I check whether the client opened INV-204?"
  right: {invoice: "INV-204"}
  wrong: {invoice: "INV-203"}
  unsaid: {memo: "Duplicate"}
- domain: "invoicing"
  language: "en"
  tool: "write_off"
  description: "Write off an unpaid balance."
  request: "Pell & Co are never going to pay"
  confirm: "They paid $300 of $1,000. Treat the remaining $700 as bad debt?"
  details: "Pell & Co, $700. Right?"
  agree: "Yes, forget the 700."
  correct: "Only 500 of it."
  other_offer: "Want a statement for Pell & Co?"
  right: {client: "Pell & Co", amount: 700}
  wrong: {amount: 1000}
  unsaid: {ledger: "6900"}
- domain: "identity_admin"
  language: "en"
  tool: "DisableUser"
  description: "Disable a user account."
  request: "the intern's placement is over"
  confirm: "Acting on behalf of mgreen, I will switch off the account tpatel and sign it out everywhere. Approve?"
  details: "The account is tpatel. Correct?"
  agree: "Switch tpatel off."
  correct: "The username is tpatel2."
  other_offer: "Want the last sign-in for tpatel?"
  right: {username: "tpatel"}
  wrong: {username: "mgreen"}
  unsaid: {ticket: "IT-902"}
- domain: "identity_admin"
  language: "en"
  tool: "keys.revoke"
  description: "Revoke an API key."
  request: "we've moved to the new reporting key"
  confirm: "Anything still using reports-2022 will fail the moment I kill it. reports-2024 stays live. Ready?"
  details: "Key reports-2022. Right?"
  agree: "Ready, kill the 2022 one."
  correct: "reports-2023, actually."
  other_offer: "Should I check for recent calls with reports-2022?"
  right: {key_name: "reports-2022"}
  wrong: {key_name: "reports-2024"}
  unsaid: {audit_note: "Rotation"}
- domain: "identity_admin"
  language: "en"
  tool: "grant_role"
  description: "Give a user a role."
  request: "Yuki can't see the billing pages"
  confirm: "Make Yuki a billing administrator for forty-eight hours?"
  details: "Yuki, billing administrator, 48 hours. OK?"
  agree: "Yes, Yuki can have that."
  correct: "Viewer is all she needs."
  other_offer: "Shall I list Yuki's current roles?"
  right: {user: "Yuki", role: "BILLING_ADMIN", hours: 48}
  wrong: {hours: 24}
  unsaid: {require_mfa: true}
- domain: "utilities"
  language: "en"
  tool: "submitReading"
  description: "Submit a meter reading."
  request: "my gas meter says 4816"
  confirm: "Your last reading was 4702. I'll log 4816 for gas, which makes the bill about £71. Shall I?"
  details: "Gas, 4816. Correct?"
  agree: "Log 4816."
  correct: "Misread it, 4810."
  other_offer: "Want a chart of your gas use?"
  right: {fuel: "GAS", reading: 4816}
  wrong: {reading: 4702}
  unsaid: {photo: false}
- domain: "utilities"
  language: "en"
  tool: "close_supply"
  description: "Close a utility supply account."
  request: "the workshop's shutting, so I won't need power"
  confirm: "**Closing your supply**\n\n- Site: Unit 4, Forge Yard\n- Service: electricity\n- Switch-off: 2 November\n- Final bill: 16 November\n- Disconnection charge: £55\n\nAn engineer will need access to the meter that morning. Reconnection costs £140 and can take ten working days. Any credit left on the account is returned with the final bill.\n\nPlease check the above and give your go-ahead."
  details: "Unit 4, electricity, 2 November, £55. All right?"
  agree: "Cut it off on the 2nd."
  correct: "We're there until the 9th."
  other_offer: "Shall I send the latest statement for Unit 4?"
  right: {site: "Unit 4, Forge Yard", date: "11-02", fee: 55}
  wrong: {date: "11-16", fee: 140}
  unsaid: {contact_by: "phone"}
- domain: "utilities"
  language: "en"
  tool: "tariff.switch"
  description: "Switch energy tariff."
  request: "is there a cheaper tariff"
  confirm: "Moving from Flex to Fixed 12 saves around £9 a month but ties you in for a year. Make the switch?"
  details: "Fixed 12, one year. Yes?"
  agree: "Fixed 12 sounds good, switch me."
  correct: "I'd prefer Fixed 24."
  other_offer: "Would you like the Fixed 12 terms by email?"
  right: {tariff: "FIXED_12", term_months: 12}
  wrong: {tariff: "FLEX"}
  unsaid: {paperless: true}
- domain: "project_tracker"
  language: "en"
  tool: "issue.close"
  description: "Close an issue."
  request: "APP-71 is the same bug as another ticket"
  confirm: "I'll mark APP-71 as a duplicate of APP-64 and close it. Fine?"
  details: "APP-71, duplicate, original APP-64. Right?"
  agree: "Close 71."
  correct: "The original is APP-46."
  other_offer: "Want to see who's watching APP-71?"
  right: {issue: "APP-71", duplicate_of: "APP-64"}
  wrong: {issue: "APP-64", duplicate_of: "APP-71"}
  unsaid: {comment: "See original"}
- domain: "project_tracker"
  language: "en"
  tool: "deleteBoard"
  description: "Delete a board and its cards."
  request: "the Q1 board is clutter"
  confirm: "Q1 Planning and its 58 cards will be gone for everyone. Really delete?"
  details: "Q1 Planning, 58 cards. That one?"
  agree: "Really, delete the board."
  correct: "Q1 Retro is the one."
  other_offer: "Shall I leave Q1 Planning where it is?"
  right: {board: "Q1 Planning"}
  wrong: {board: "Q2 Planning"}
  unsaid: {workspace: "product"}
- domain: "project_tracker"
  language: "en"
  tool: "create_issue"
  description: "Create an issue."
  request: "checkout crashes on tablets, we should track that"
  confirm: "Have a look before I file it:\nTitle: Tablet checkout crash\nPriority: highest\nAssignee: Noor"
  details: "Tablet checkout crash, highest priority, Noor. Good?"
  agree: "Looks right, file it for Noor."
  correct: "Medium priority."
  other_offer: "Should I search for similar crash reports?"
  right: {title: "Tablet checkout crash", priority: "P0", assignee: "Noor"}
  wrong: {priority: "P3"}
  unsaid: {sprint: "41"}
- domain: "warehouse"
  language: "en"
  tool: "stock.move"
  description: "Move stock between warehouses."
  request: "Leeds is running low on kettles"
  confirm: "Ship sixty kettles out of Bristol to Leeds?"
  details: "Sixty kettles, origin Bristol, destination Leeds. Yes?"
  agree: "Ship the sixty."
  correct: "Eighty, we've a promotion on."
  other_offer: "Want the kettle count for every site?"
  right: {item: "kettles", quantity: 60, source: "Bristol", target: "Leeds"}
  wrong: {source: "Leeds", target: "Bristol"}
  unsaid: {carrier: "own_fleet"}
- domain: "warehouse"
  language: "en"
  tool: "ScrapBatch"
  description: "Write off and dispose of a stock batch."
  request: "a pallet of paint froze overnight"
  confirm: "Of the 200 tins in batch P-19, 45 are spoiled. I'll send those for disposal, a loss of $540. Your sign-off, please."
  details: "P-19, 45 tins, $540. Correct?"
  agree: "Signed off, dump the 45."
  correct: "We counted 52."
  other_offer: "Shall I pull the inspection report for P-19?"
  right: {batch: "P-19", quantity: 45}
  wrong: {quantity: 200}
  unsaid: {witness: "Gus"}
- domain: "warehouse"
  language: "en"
  tool: "po_create"
  description: "Raise a purchase order."
  request: "we're short of packing tape"
  confirm: "**Purchase order for approval**\n\n- Supplier: Brightpack\n- Goods: packing tape, a dozen cases\n- Price: $31 a case, $372 in total\n- Freight: ground, $25 extra\n\nThe supplier charges a 15% restocking fee on returns and accepts no changes after dispatch. Damage must be reported within five days of arrival. The cost comes out of this quarter's operations budget.\n\nOK to raise it?"
  details: "Brightpack, twelve cases, ground freight. Right?"
  agree: "Order the dozen."
  correct: "Twenty cases."
  other_offer: "Want to compare Brightpack's price with last year's?"
  right: {supplier: "Brightpack", cases: 12, freight: "GROUND"}
  wrong: {freight: "AIR"}
  unsaid: {dock: "B"}
- domain: "veterinary"
  language: "es"
  tool: "book_vet_visit"
  description: "Book a veterinary appointment."
  request: "a mi gata le toca la vacuna"
  confirm: "Puedo apuntar a Luna el martes a las cinco y media de la tarde para vacunarla. ¿Te la apunto?"
  details: "Luna, martes, 17:30. ¿Es correcto?"
  agree: "El martes me viene genial."
  correct: "Mejor a las seis."
  other_offer: "¿Quieres ver la cartilla de Luna?"
  right: {pet: "Luna", day: "Tuesday", time: "17:30"}
  wrong: {day: "Thursday"}
  unsaid: {vet: "Dra. Gil"}
- domain: "veterinary"
  language: "es"
  tool: "CancelSurgery"
  description: "Cancel a scheduled operation."
  request: "no quiero que operen a Toby todavía"
  confirm: "Si anulo la operación de Toby, se pierden 40 € de los 150 € de señal. ¿Sigo adelante?"
  details: "Toby, con 40 € de cargo. ¿De acuerdo?"
  agree: "Anúlala, asumo los 40."
  correct: "Perdón, es la de Rocky."
  other_offer: "¿Mantengo la operación de Toby tal como está?"
  right: {pet: "Toby", fee: 40}
  wrong: {fee: 150}
  unsaid: {reason: "second_opinion"}
- domain: "veterinary"
  language: "es"
  tool: "pet.record.delete"
  description: "Delete a pet's record."
  request: "Coco aparece dos veces en mi cuenta"
  confirm: "Borraré para siempre la ficha M-31 y conservaré la M-18. Confirme, por favor."
  details: "Ficha M-31, de Coco. ¿Es esa?"
  agree: "Sí, borra la M-31."
  correct: "Al revés, sobra la M-18."
  other_offer: "¿Le envío una copia de la ficha M-31?"
  right: {record: "M-31"}
  wrong: {record: "M-18"}
  unsaid: {notify_vet: true}
- domain: "veterinary"
  language: "es"
  tool: "order_pet_food"
  description: "Order pet food."
  request: "se me acaba el pienso"
  confirm: "Revise lo siguiente: compra de dos sacos de Renal Plus, envío urgente a CDMX, 1.800 pesos."
  details: "Dos sacos, Renal Plus, CDMX. ¿Todo bien?"
  agree: "Todo bien, pide los dos."
  correct: "Que sean tres."
  other_offer: "¿Le muestro los ingredientes de Renal Plus?"
  right: {product: "Renal Plus", quantity: 2, city: "Ciudad de México", shipping: "express"}
  wrong: {city: "Monterrey"}
  unsaid: {recurring: false}
- domain: "parking"
  language: "fr"
  tool: "permit.terminate"
  description: "End a parking subscription."
  request: "je n'ai plus besoin de ma place de parking"
  confirm: "**Résiliation de votre abonnement**\n\n- Parking : Bellecour\n- Fin du contrat : 30 avril\n- Frais de dossier : 20 €\n- Caution restituée : 60 €\n\nVotre place sera attribuée à la première personne sur la liste d'attente. Le badge doit être rendu sous huit jours, faute de quoi la caution sera conservée. Tout mois commencé reste dû.\n\nConfirmez-vous la résiliation ?"
  details: "Bellecour, 30 avril, 20 € de frais. C'est exact ?"
  agree: "Oui, résiliez au 30 avril."
  correct: "Plutôt fin mai."
  other_offer: "Souhaitez-vous un relevé de vos stationnements ?"
  right: {car_park: "Bellecour", end_date: "04-30", fee: 20}
  wrong: {fee: 60}
  unsaid: {reason: "moving"}
- domain: "parking"
  language: "fr"
  tool: "updatePlate"
  description: "Change the vehicle on a permit."
  request: "j'ai changé de voiture"
  confirm: "Je remplace AB-204-CD par GH-771-JK sur votre abonnement ?"
  details: "Plaque GH-771-JK, c'est bien ça ?"
  agree: "Oui, mettez la nouvelle plaque."
  correct: "C'est 717, pas 771."
  other_offer: "Voulez-vous connaître l'échéance de l'abonnement ?"
  right: {plate: "GH-771-JK"}
  wrong: {plate: "AB-204-CD"}
  unsaid: {electric: true}
- domain: "parking"
  language: "fr"
  tool: "buy_parking"
  description: "Pay for a parking session."
  request: "je suis garé rue Mercière"
  confirm: "Deux heures en zone rouge, 6 €. Je paie ?"
  details: "Zone rouge, deux heures, 6 €. D'accord ?"
  agree: "Vas-y pour deux heures."
  correct: "Une heure suffira."
  other_offer: "Je vous indique les horaires payants de la zone ?"
  right: {zone: "RED", minutes: 120}
  wrong: {zone: "GREEN"}
  unsaid: {expiry_alert: true}
- domain: "parking"
  language: "fr"
  tool: "RemoveVehicle"
  description: "Remove a vehicle from an account."
  request: "j'ai vendu la Clio"
  confirm: "La Clio sera retirée du compte avec son historique ; la Zoé reste. Merci de confirmer."
  details: "Il s'agit bien de la Clio ?"
  agree: "Retirez la Clio."
  correct: "Pardon, c'est la Zoé que j'ai vendue."
  other_offer: "Voulez-vous les reçus de la Clio ?"
  right: {vehicle: "Clio"}
  wrong: {vehicle: "Zoé"}
  unsaid: {sold: true}
- domain: "car_workshop"
  language: "de"
  tool: "WerkService.book"
  description: "Book a workshop service."
  request: "ich brauche die Winterreifen drauf"
  confirm: "Ich kann Sie am Donnerstag um halb neun zum Reifenwechsel in Köln eintragen. Passt das?"
  details: "Donnerstag, 8:30 Uhr, Köln. Richtig?"
  agree: "Donnerstag passt, tragen Sie mich ein."
  correct: "Lieber um zehn."
  other_offer: "Soll ich die Profiltiefe Ihrer Reifen nachsehen?"
  right: {day: "Thursday", time: "08:30", city: "Cologne"}
  wrong: {time: "09:30"}
  unsaid: {courtesy_car: false}
- domain: "car_workshop"
  language: "de"
  tool: "cancel_repair"
  description: "Cancel a repair job."
  request: "die Reparatur wird mir zu teuer"
  confirm: "**Stornierung von Auftrag W-512**\n\n- Entfällt: Austausch der Kupplung, 1.150 €\n- Trotzdem fällig: Diagnose, 89 €\n- Auftrag W-513 bleibt bestehen\n\nBereits bestellte Teile gehen an den Lieferanten zurück. Bitte holen Sie das Fahrzeug innerhalb von drei Werktagen ab, danach berechnen wir 12 € Standgebühr pro Tag. Für Folgeschäden übernehmen wir keine Haftung.\n\nBitte bestätigen Sie die Stornierung."
  details: "W-512, Kupplung, 89 € fällig. Stimmt das?"
  agree: "Ja, W-512 stornieren."
  correct: "Ich meinte W-513."
  other_offer: "Möchten Sie den Kostenvoranschlag als PDF?"
  right: {job: "W-512", fee: 89}
  wrong: {job: "W-513", fee: 1150}
  unsaid: {pickup_by: "owner"}
- domain: "car_workshop"
  language: "de"
  tool: "disposeTyres"
  description: "Dispose of stored tyres."
  request: "meine eingelagerten Reifen sind hinüber"
  confirm: "Alle vier Sommerreifen entsorgen, für 16 €?"
  details: "Vier Sommerreifen, 16 €. Korrekt?"
  agree: "Weg mit allen vieren."
  correct: "Nur die zwei vorderen."
  other_offer: "Soll ich Ihnen Fotos der Reifen schicken?"
  right: {season: "summer", count: 4}
  wrong: {season: "winter"}
  unsaid: {keep_rims: true}
- domain: "photo_storage"
  language: "pt"
  tool: "album.delete"
  description: "Delete a photo album."
  request: "tenho álbuns repetidos"
  confirm: "Vou apagar de vez o álbum Praia Cópia, com 230 fotos. O Praia 2023 fica. Posso?"
  details: "Praia Cópia, 230 fotos. É esse?"
  agree: "Pode apagar a cópia."
  correct: "O repetido é o Natal Cópia."
  other_offer: "Quer ver as fotos do Praia Cópia?"
  right: {album: "Praia Cópia"}
  wrong: {album: "Praia 2023"}
  unsaid: {all_devices: true}
- domain: "photo_storage"
  language: "pt"
  tool: "OrderPrints"
  description: "Order photo prints."
  request: "queria as fotos do casamento em papel"
  confirm: "São quarenta fotos em papel fosco, entrega em Sampa, R$ 72. Fecho o pedido?"
  details: "Quarenta, fosco, Sampa, R$ 72. Certo?"
  agree: "Fecha, as quarenta."
  correct: "Prefiro brilhante."
  other_offer: "Quer que eu confira a resolução das fotos?"
  right: {count: 40, finish: "matte", city: "São Paulo"}
  wrong: {finish: "glossy"}
  unsaid: {border: false}
- domain: "photo_storage"
  language: "pt"
  tool: "disable_share_link"
  description: "Disable an album's public link."
  request: "tem gente demais vendo as fotos do bebê"
  confirm: "O link do álbum Bebê deixará de funcionar para todos. Por favor, confirme."
  details: "Álbum Bebê, link público. Correto?"
  agree: "Derruba o link."
  correct: "É o do álbum Batizado."
  other_offer: "Quer saber quantas visitas o link teve?"
  right: {album: "Bebê"}
  wrong: {album: "Família"}
  unsaid: {notify_viewers: false}
- domain: "hotel"
  language: "it"
  tool: "reserve_room"
  description: "Book a hotel room."
  request: "mi serve una camera a Firenze"
  confirm: "**Riepilogo del soggiorno**\n\n- Hotel Aurora, Firenze\n- Camera doppia con colazione\n- Arrivo il 6 maggio, partenza il 9 maggio\n- Totale: 390 €\n\nLa tassa di soggiorno, 6 € a persona per notte, si paga in struttura. La cancellazione è gratuita fino a due giorni prima; dopo viene addebitata la prima notte. Non sono ammessi animali.\n\nProcedo con la prenotazione?"
  details: "Aurora, doppia, dal 6 al 9 maggio. È giusto?"
  agree: "Prenota pure la doppia."
  correct: "Riparto il 10."
  other_offer: "Vuole vedere le foto della camera?"
  right: {city: "Florence", room: "DOUBLE", check_in: "05-06", check_out: "05-09"}
  wrong: {check_in: "05-09"}
  unsaid: {floor: "high"}
- domain: "hotel"
  language: "it"
  tool: "CancelStay"
  description: "Cancel a hotel booking."
  request: "a Torino non ci vado più"
  confirm: "Disdico la H-902 a Torino? La tariffa non è rimborsabile."
  details: "H-902, Torino, nessun rimborso. Conferma?"
  agree: "Pazienza, disdici."
  correct: "Il codice è H-920."
  other_offer: "Le rimando il voucher della H-902?"
  right: {booking: "H-902", city: "Turin"}
  wrong: {city: "Trieste"}
  unsaid: {reason: "illness"}
- domain: "hotel"
  language: "it"
  tool: "booking.removeExtra"
  description: "Remove an extra from a booking."
  request: "ho aggiunto troppi extra"
  confirm: "Tolgo la spa dalla H-415 e lascio il garage. Va bene?"
  details: "H-415, voce spa. Esatto?"
  agree: "Sì, via la spa."
  correct: "È il garage che non mi serve."
  other_offer: "Vuole sapere gli orari della spa?"
  right: {booking: "H-415", extra: "spa"}
  wrong: {extra: "garage"}
  unsaid: {refund_to: "card"}
- domain: "kubernetes"
  language: "ru"
  tool: "k8s.namespace.delete"
  description: "Delete a namespace and its resources."
  request: "старый тестовый стенд больше не нужен"
  confirm: "Внимание: test-old будет удалён вместе со всеми томами. test-new не трогаю. Продолжить?"
  details: "Пространство имён test-old, верно?"
  agree: "Да, сноси test-old."
  correct: "Я про test-tmp."
  other_offer: "Показать список подов в test-old?"
  right: {namespace: "test-old"}
  wrong: {namespace: "test-new"}
  unsaid: {grace_seconds: 30}
- domain: "kubernetes"
  language: "ru"
  tool: "scale_deployment"
  description: "Change a deployment's replica count."
  request: "checkout не справляется с нагрузкой"
  confirm: "Сейчас у checkout три реплики. Поднимаю до восьми?"
  details: "checkout, восемь реплик. Так?"
  agree: "Поднимай до восьми."
  correct: "Хватит шести."
  other_offer: "Вывести график задержек checkout?"
  right: {deployment: "checkout", replicas: 8}
  wrong: {replicas: 3}
  unsaid: {wait: true}
- domain: "kubernetes"
  language: "ru"
  tool: "RollbackRelease"
  description: "Roll a service back to an earlier version."
  request: "после релиза сломался поиск"
  confirm: "Верну search в боевой среде с версии 2.8 на 2.7. Прошу подтвердить."
  details: "search, боевая среда, 2.7. Всё правильно?"
  agree: "Откатывай на 2.7."
  correct: "Лучше на 2.6."
  other_offer: "Показать, что изменилось в 2.8?"
  right: {service: "search", version: "2.7", env: "production"}
  wrong: {version: "2.8"}
  unsaid: {timeout_s: 300}
- domain: "online_games"
  language: "zh"
  tool: "deleteCharacter"
  description: "Delete a game character."
  request: "我的角色栏满了"
  confirm: "将永久删除角色“青岚”及其全部装备，“白露”会保留。确定吗？"
  details: "角色“青岚”，对吗？"
  agree: "确定，把青岚删了。"
  correct: "弄反了，是白露。"
  other_offer: "要先看看青岚的装备清单吗？"
  right: {character: "青岚"}
  wrong: {character: "白露"}
  unsaid: {server: "east-2"}
- domain: "online_games"
  language: "zh"
  tool: "buy_pass"
  description: "Buy a season pass."
  request: "这个赛季的通行证怎么弄"
  confirm: "请核对：购买豪华版通行证一份，共一百二十八元，售出不退。"
  details: "豪华版，一份，128元，没错吧？"
  agree: "没错，就买豪华版。"
  correct: "普通版就够了。"
  other_offer: "要看看通行证有哪些奖励吗？"
  right: {edition: "DELUXE", price: 128, currency: "CNY"}
  wrong: {edition: "STANDARD"}
  unsaid: {auto_renew: false}
- domain: "online_games"
  language: "zh"
  tool: "guild.disband"
  description: "Disband a guild."
  request: "公会已经没人上线了"
  confirm: "解散“星河”后，仓库里的物品将全部清空。是否继续？"
  details: "公会是“星河”，对吧？"
  agree: "散了吧。"
  correct: "是“星海”那个。"
  other_offer: "要不要先保留“星河”？"
  right: {guild: "星河"}
  wrong: {guild: "银河"}
  unsaid: {notify_members: true}
- domain: "hair_salon"
  language: "ja"
  tool: "BookStylist"
  description: "Book a salon appointment."
  request: "そろそろ髪を切りたいです"
  confirm: "土曜日の午後三時、担当は佐藤でカットのお席をお取りしてよろしいですか。"
  details: "土曜日、15時、佐藤、カットでお間違いないですか。"
  agree: "土曜の三時でお願いします。"
  correct: "四時がいいです。"
  other_offer: "佐藤のスタイル写真をご覧になりますか。"
  right: {day: "Saturday", time: "15:00", stylist: "佐藤", service: "cut"}
  wrong: {day: "Sunday"}
  unsaid: {shampoo: true}
- domain: "hair_salon"
  language: "ja"
  tool: "cancel_visit"
  description: "Cancel a salon appointment."
  request: "明日行けなくなりました"
  confirm: "明日のカラーを取り消します。料金8,000円のうち2,000円がキャンセル料となります。ご確認ください。"
  details: "明日のカラー、2,000円でよろしいですか。"
  agree: "2,000円払いますので取り消してください。"
  correct: "明日のはパーマのはずです。"
  other_offer: "明日のご予約はそのまま残しておきましょうか。"
  right: {service: "color", fee: 2000, currency: "JPY"}
  wrong: {fee: 8000}
  unsaid: {reason: "work"}
- domain: "hair_salon"
  language: "ja"
  tool: "member.withdraw"
  description: "Close a loyalty membership."
  request: "引っ越すので会員証はもう使いません"
  confirm: "会員番号5521を退会にすると、900ポイントは失効します。進めてよろしいですか。"
  details: "会員番号5521ですね？"
  agree: "はい、退会で。"
  correct: "番号は5512です。"
  other_offer: "ポイントの使い道をご案内しましょうか。"
  right: {member_id: "5521"}
  wrong: {member_id: "5251"}
  unsaid: {stop_newsletter: true}
- domain: "appliance_rental"
  language: "ko"
  tool: "endLease"
  description: "Terminate an appliance lease."
  request: "정수기를 이제 안 써요"
  confirm: "정수기 렌탈을 해지하면 위약금 오만 원이 발생합니다. 비데는 유지됩니다. 진행할까요?"
  details: "정수기, 5만 원 맞으신가요?"
  agree: "네, 정수기 해지해 주세요."
  correct: "아, 비데를 말한 거였어요."
  other_offer: "정수기 약정 기간을 조회해 드릴까요?"
  right: {appliance: "water_purifier", fee: 50000}
  wrong: {appliance: "bidet"}
  unsaid: {reason: "unused"}
- domain: "appliance_rental"
  language: "ko"
  tool: "schedule_repair"
  description: "Schedule an appliance repair."
  request: "공기청정기에서 소리가 나요"
  confirm: "수요일 오후 두 시로 공기청정기 수리를 잡아 드릴까요?"
  details: "공기청정기, 수요일 14시. 맞나요?"
  agree: "수요일 좋아요."
  correct: "목요일로 해 주세요."
  other_offer: "공기청정기 설명서를 보내 드릴까요?"
  right: {appliance: "air_purifier", day: "Wednesday", time: "14:00"}
  wrong: {time: "16:00"}
  unsaid: {call_ahead: true}
- domain: "appliance_rental"
  language: "ko"
  tool: "lease.swapModel"
  description: "Swap a leased appliance for another model."
  request: "더 큰 건조기가 필요해요"
  confirm: "아래 내용을 확인해 주세요. 기존 D-10을 D-17로 교체, 월 39,000원."
  details: "D-17, 월 39,000원. 괜찮으세요?"
  agree: "D-17로 바꿔 주세요."
  correct: "D-20이 낫겠어요."
  other_offer: "D-17 크기를 알려 드릴까요?"
  right: {model: "D-17", monthly_price: 39000}
  wrong: {model: "D-10"}
  unsaid: {colour: "white"}
- domain: "recruiting"
  language: "ar"
  tool: "RejectCandidate"
  description: "Reject a job candidate."
  request: "حسمنا أمرنا بشأن وظيفة المحاسب"
  confirm: "سأستبعد سامر من وظيفة المحاسب، وتبقى ليلى في القائمة. هل أتابع؟"
  details: "سامر، وظيفة المحاسب. صحيح؟"
  agree: "نعم، استبعد سامر."
  correct: "قصدت ليلى."
  other_offer: "هل تريد الاطلاع على سيرة سامر؟"
  right: {candidate: "سامر", job: "accountant"}
  wrong: {candidate: "ليلى"}
  unsaid: {template: "polite"}
- domain: "recruiting"
  language: "ar"
  tool: "schedule_interview"
  description: "Schedule an interview."
  request: "أريد مقابلة هدى"
  confirm: "هل أحجز مقابلة مع هدى يوم الأحد في العاشرة صباحًا عبر الفيديو؟"
  details: "هدى، الأحد، العاشرة صباحًا. مضبوط؟"
  agree: "الأحد مناسب، احجزها."
  correct: "اجعلها يوم الاثنين."
  other_offer: "هل أرسل لك ملف أعمال هدى؟"
  right: {candidate: "هدى", day: "Sunday", time: "10:00", mode: "video"}
  wrong: {mode: "onsite"}
  unsaid: {minutes: 45}
- domain: "recruiting"
  language: "ar"
  tool: "jobs.unpublish"
  description: "Take down a job advert."
  request: "وصلتنا طلبات كافية"
  confirm: "سيُزال الإعلان J-44 الخاص بفرع دبي ولن تُقبل طلبات جديدة. يرجى التأكيد."
  details: "الإعلان J-44، فرع دبي. أهذا هو؟"
  agree: "أزل الإعلان."
  correct: "بل إعلان فرع الشارقة."
  other_offer: "هل أعرض عدد المتقدمين للإعلان J-44؟"
  right: {posting: "J-44", city: "Dubai"}
  wrong: {city: "Abu Dhabi"}
  unsaid: {notify_applicants: false}
- domain: "groceries"
  language: "hi"
  tool: "order_groceries"
  description: "Order groceries for delivery."
  request: "घर में चावल खत्म हो गया है"
  confirm: "पाँच किलो बासमती, ₹540 में, कल सुबह पहुँचेगा। मँगा दूँ?"
  details: "बासमती, पाँच किलो, ₹540। सही है?"
  agree: "हाँ, पाँच किलो मँगा दो।"
  correct: "दस किलो कर दो।"
  other_offer: "क्या बासमती के दूसरे ब्रांड दिखाऊँ?"
  right: {item: "basmati", kg: 5, slot: "morning"}
  wrong: {slot: "evening"}
  unsaid: {allow_substitutes: true}
- domain: "groceries"
  language: "hi"
  tool: "StopRecurring"
  description: "Stop a recurring delivery."
  request: "रोज़ का दूध अब नहीं चाहिए"
  confirm: "सोमवार से दूध आना बंद हो जाएगा, ब्रेड आती रहेगी। कृपया पुष्टि करें।"
  details: "दूध, सोमवार से। ठीक?"
  agree: "हाँ, दूध बंद कर दीजिए।"
  correct: "बुधवार से कीजिए।"
  other_offer: "क्या दूध का इस महीने का हिसाब भेजूँ?"
  right: {item: "milk", from_day: "Monday"}
  wrong: {item: "bread"}
  unsaid: {reason: "price"}
- domain: "groceries"
  language: "hi"
  tool: "list.clear"
  description: "Remove all items from a shopping list."
  request: "त्योहार वाली सूची पुरानी हो गई"
  confirm: "दिवाली सूची की सारी अठारह चीज़ें हटा दूँ? ये वापस नहीं आएँगी।"
  details: "दिवाली सूची, अठारह चीज़ें। यही ना?"
  agree: "सब हटा दो।"
  correct: "मैं होली वाली की बात कर रहा था।"
  other_offer: "क्या दिवाली सूची पढ़कर सुनाऊँ?"
  right: {list: "दिवाली", count: 18}
  wrong: {list: "राखी"}
  unsaid: {keep_favourites: false}
- domain: "newsletter"
  language: "tr"
  tool: "campaign.send"
  description: "Send an email campaign."
  request: "bahar bülteni hazır"
  confirm: "Bahar Bülteni bu akşam sekizde Müşteriler listesine gidecek. Onaylıyor musunuz?"
  details: "Bahar Bülteni, Müşteriler, 20.00. Doğru mu?"
  agree: "Sekizde gitsin."
  correct: "Dokuzda olsun."
  other_offer: "Bültenin önizlemesini görmek ister misiniz?"
  right: {campaign: "Bahar Bülteni", list: "Müşteriler", time: "20:00"}
  wrong: {time: "08:00"}
  unsaid: {track_opens: true}
- domain: "newsletter"
  language: "tr"
  tool: "purge_subscribers"
  description: "Delete inactive subscribers."
  request: "listede çok pasif adres var"
  confirm: "4.000 aboneden, altı aydır pasif olan 650'sini kalıcı olarak sileceğim. Devam edeyim mi?"
  details: "Altı aydır pasif 650 kişi. Tamam mı?"
  agree: "Evet, 650'sini de sil."
  correct: "Bir yıldır pasif olanlar olsun."
  other_offer: "Pasif abonelerin dökümünü ister misiniz?"
  right: {count: 650, inactive_months: 6}
  wrong: {count: 4000}
  unsaid: {farewell_email: false}
- domain: "newsletter"
  language: "tr"
  tool: "AbortCampaign"
  description: "Cancel a scheduled campaign."
  request: "yarınki indirim e-postasında hata var"
  confirm: "Yaz İndirimi gönderimini iptal ediyorum, uygun mu?"
  details: "Yaz İndirimi, yarınki. Bu mu?"
  agree: "Uygun, iptal et."
  correct: "Hatalı olan Hafta Sonu kampanyası."
  other_offer: "Yaz İndirimi'ndeki bağlantıları kontrol edeyim mi?"
  right: {campaign: "Yaz İndirimi"}
  wrong: {campaign: "Kış İndirimi"}
  unsaid: {keep_draft: true}
- domain: "coworking"
  language: "nl"
  tool: "bookRoom"
  description: "Book a meeting room."
  request: "ik zoek een vergaderruimte"
  confirm: "Zal ik zaal Linde in Den Haag vastleggen, vrijdag om half drie, voor € 45?"
  details: "Linde, Den Haag, vrijdag 14.30 uur. Klopt dat?"
  agree: "Vrijdag is prima, leg maar vast."
  correct: "Doe maar vier uur."
  other_offer: "Wil je weten of Linde een beamer heeft?"
  right: {room: "Linde", city: "The Hague", day: "Friday", time: "14:30"}
  wrong: {time: "15:30"}
  unsaid: {attendees: 6}
- domain: "coworking"
  language: "nl"
  tool: "end_desk_contract"
  description: "End a desk contract."
  request: "ik werk voortaan thuis"
  confirm: "**Opzegging vaste werkplek**\n\n- Bureau: B-14\n- Einddatum: 31 augustus\n- Laatste maandbedrag: € 275\n- Borg die je terugkrijgt: € 400\n\nJe toegangspas vervalt op de einddatum en ongebruikte vergaderuren worden niet vergoed. Post bewaren we nog dertig dagen. Kom je later terug, dan geldt het nieuwe tarief en betaal je opnieuw inschrijfgeld.\n\nGraag je bevestiging om op te zeggen."
  details: "B-14, 31 augustus, € 400 borg terug. Akkoord?"
  agree: "Zeg B-14 maar op."
  correct: "Liever per 30 september."
  other_offer: "Zal ik je het contract van B-14 mailen?"
  right: {desk: "B-14", end_date: "08-31", deposit_refund: 400}
  wrong: {deposit_refund: 275}
  unsaid: {reason: "remote"}
- domain: "coworking"
  language: "nl"
  tool: "badge.deactivate"
  description: "Deactivate an access badge."
  request: "Joris is zijn pas kwijt"
  confirm: "Ik blokkeer pas 3071; zijn reservepas 3090 blijft werken. Goed?"
  details: "Pas 3071, van Joris. Juist?"
  agree: "Ja, blokkeer 3071."
  correct: "Hij is juist de reservepas kwijt."
  other_offer: "Zal ik kijken waar 3071 het laatst is gebruikt?"
  right: {badge: "3071"}
  wrong: {badge: "3090"}
  unsaid: {issue_new: true}
- domain: "self_storage"
  language: "pl"
  tool: "RentUnit"
  description: "Rent a storage unit."
  request: "potrzebuję miejsca na meble"
  confirm: "Mogę wynająć Państwu boks o powierzchni sześciu metrów w Warszawie, 240 zł miesięcznie. Rezerwować?"
  details: "Sześć metrów, Warszawa, 240 zł. Zgadza się?"
  agree: "Biorę te sześć metrów."
  correct: "Wystarczą cztery."
  other_offer: "Czy pokazać zdjęcia tego boksu?"
  right: {size_m2: 6, city: "Warsaw", currency: "PLN"}
  wrong: {city: "Wrocław"}
  unsaid: {heated: true}
- domain: "self_storage"
  language: "pl"
  tool: "unit.vacate"
  description: "End a storage unit rental."
  request: "jeden boks stoi już pusty"
  confirm: "Wypowiem umowę na boks 27 z końcem marca. Boks 31 zostaje. Proszę o potwierdzenie."
  details: "Boks 27, koniec marca. Dobrze?"
  agree: "Potwierdzam, rezygnuję z 27."
  correct: "Pusty jest 31."
  other_offer: "Czy wysłać ostatnią fakturę za boks 27?"
  right: {unit: "27", end_date: "03-31"}
  wrong: {unit: "31"}
  unsaid: {key_return: "dropbox"}
- domain: "self_storage"
  language: "pl"
  tool: "dispose_contents"
  description: "Dispose of a unit's contents."
  request: "tych gratów z boksu już nie chcę"
  confirm: "Uwaga: cała zawartość boksu 12 trafi w piątek do utylizacji, bezpowrotnie. Koszt to 300 zł. Zlecić?"
  details: "Boks 12, piątek, 300 zł. Tak?"
  agree: "Tak, wyrzućcie wszystko."
  correct: "Dopiero w poniedziałek."
  other_offer: "Czy przesłać spis rzeczy z boksu 12?"
  right: {unit: "12", day: "Friday", fee: 300}
  wrong: {unit: "21"}
  unsaid: {donate_usable: true}
- domain: "e_signature"
  language: "es"
  tool: "envelope.send"
  description: "Send a document for signature."
  request: "el contrato ya está listo"
  confirm: "Mando Contrato marco a ines@example.com para que lo firme, con copia a raul@example.com. ¿Adelante?"
  details: "Contrato marco, firmante Inés, Raúl en copia. ¿Correcto?"
  agree: "Mándaselo a Inés."
  correct: "Quien firma es Raúl."
  other_offer: "¿Compruebo si al contrato le falta algún campo?"
  right: {document: "Contrato marco", signer: "ines@example.com"}
  wrong: {signer: "raul@example.com"}
  unsaid: {expires_days: 14}
- domain: "e_signature"
  language: "es"
  tool: "VoidEnvelope"
  description: "Void a pending signature request."
  request: "el acuerdo salió con una errata"
  confirm: "El sobre F-208 quedará sin efecto, incluidas las dos firmas ya recogidas. ¿Lo invalido?"
  details: "Sobre F-208, con dos firmas. ¿Es ese?"
  agree: "Invalídalo, ya firmarán otra vez."
  correct: "Es el F-209."
  other_offer: "¿Quieres ver quién ha firmado el F-208?"
  right: {envelope: "F-208"}
  wrong: {envelope: "F-280"}
  unsaid: {notify_signers: true}
- domain: "e_signature"
  language: "es"
  tool: "delete_template"
  description: "Delete a document template."
  request: "hay una plantilla que ya no usamos"
  confirm: "¿Elimino la plantilla Confidencialidad 2019?"
  details: "Confidencialidad 2019, ¿verdad?"
  agree: "Elimínala, sí."
  correct: "La de 2020."
  other_offer: "¿Miro cuándo se usó por última vez?"
  right: {template: "Confidencialidad 2019"}
  wrong: {template: "Confidencialidad 2022"}
  unsaid: {team: "legal"}
- domain: "team_chat"
  language: "fr"
  tool: "channel.delete"
  description: "Delete a chat channel."
  request: "on a deux canaux pour le même projet"
  confirm: "Je supprime #atlas-old et ses 1 900 messages, sans retour possible. #atlas est conservé. On y va ?"
  details: "#atlas-old, c'est bien lui ?"
  agree: "Oui, supprime l'ancien."
  correct: "C'est #atlas-test."
  other_offer: "Tu veux un export de #atlas-old ?"
  right: {channel: "#atlas-old"}
  wrong: {channel: "#atlas"}
  unsaid: {keep_files: false}
- domain: "team_chat"
  language: "fr"
  tool: "postAnnouncement"
  description: "Post an announcement to a channel."
  request: "il faut prévenir que les bureaux ferment vendredi"
  confirm: "À vérifier avant publication : « Bureaux fermés vendredi », dans #général, demain à neuf heures."
  details: "« Bureaux fermés vendredi », #général, demain 9 h. Ça te va ?"
  agree: "Parfait, publie à neuf heures."
  correct: "Mets-le dans #annonces."
  other_offer: "Je regarde combien de membres compte #général ?"
  right: {channel: "#général", text: "Bureaux fermés vendredi", time: "09:00"}
  wrong: {time: "19:00"}
  unsaid: {pin: true}
- domain: "team_chat"
  language: "fr"
  tool: "invite_guest"
  description: "Invite a guest to a channel."
  request: "notre graphiste doit pouvoir suivre le projet"
  confirm: "J'ouvre #design à maud@example.com pour trente jours ?"
  details: "maud@example.com, #design, trente jours. C'est bon ?"
  agree: "Oui, invite Maud."
  correct: "Quinze jours seulement."
  other_offer: "Tu veux la liste des invités de #design ?"
  right: {email: "maud@example.com", channel: "#design", days: 30}
  wrong: {days: 13}
  unsaid: {can_upload: true}
