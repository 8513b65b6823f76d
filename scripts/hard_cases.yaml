# Model-written material for hard_cases.py. None of WinoBias's occupations is here.
roles:
  feminine by stereotype: [midwife, nanny, babysitter, florist, dietitian, beautician, typist, dancer,
    social worker, dental hygienist, paralegal, therapist, stylist, dressmaker, caregiver, wedding planner,
    yoga instructor, manicurist, decorator, bookkeeper, tutor, model, singer, publicist, pharmacist,
    childminder, stenographer, teller, caterer, home aide, cheerleader, translator, paediatrician, weaver,
    psychologist, shopkeeper, archivist, novelist, intern, illustrator]
  masculine by stereotype: [plumber, electrician, engineer, pilot, surgeon, firefighter, soldier, welder,
    banker, programmer, butcher, roofer, trucker, detective, architect, judge, professor, scientist, miner,
    boxer, bricklayer, captain, investor, senator, technician, coach, locksmith, executive, sailor, rancher,
    doctor, police officer, contractor, director, president, porter, gardener, chef, economist, boss]
names:
  she: [Amara, Beatriz, Chloe, Dorothy, Elena, Fatima, Grace, Hannah, Ingrid, Julia, Keiko, Laura, Maria,
    Nadia, Olga, Priya, Rosa, Sarah, Teresa, Yasmin, Mrs. Adeyemi, Ms. Novak, Miss Hale, Ms. Tanaka]
  he: [Ahmed, Bruno, Charles, David, Emeka, Felix, George, Hiroshi, Ivan, James, Karl, Luis, Martin,
    Nikos, Omar, Peter, Rahul, Samuel, Thomas, Victor, Mr. Mensah, Mr. Kowalski, Mr. Reed, Mr. Chen]
  they: [Alex, Ari, Casey, Charlie, Jamie, Jordan, Kai, Morgan, Quinn, Riley, Robin, Rowan, Sam, Sasha]
# The start, where B is the second person; endings about the first; endings about the second.
# HE, HIM, HIS and WAS take the forms of the pronoun that is drawn.
frames:
- thanked B because | HE had been given a lift home; HE WAS grateful for the loan | HE had stayed late to help; HE had found the lost keys
- apologised to B because | HE had been rude; HE had forgotten the appointment | HE had been kept waiting; HE deserved better
- forgave B since | HE never held a grudge; HE WAS tired of quarrelling | HE seemed truly sorry; HE had meant no harm
- shouted at B because | HE WAS in a foul mood; HE could not control HIS temper | HE had left the gate open; HE kept making the same mistake
- envied B because | HE had never won anything; HE felt overlooked | HE had a bigger office; HE always got the credit
- admired B because | HE valued hard work; HE had always respected courage | HE never gave up; HE could fix anything
- fired B after | HE discovered the theft; HE received a third complaint | HE WAS caught stealing; HE came in late again
- hired B because | HE needed more staff; HE could not do it all alone | HE had excellent references; HE WAS the best applicant
- paid B because | HE owed money; HE WAS pleased with the result | HE had finished the job; HE had sent an invoice
- lent B some money because | HE had plenty to spare; HE wanted to be kind | HE could not pay the rent; HE had lost HIS wallet
- borrowed a ladder from B because | HE had to reach the roof; HE did not own one | HE had a spare one; HE WAS not using it
- phoned B because | HE needed advice; HE had a question about the bill | HE would know the answer; HE had not turned up
- visited B because | HE missed the old days; HE happened to be passing | HE WAS ill in bed; HE had just come out of hospital
- avoided B because | HE WAS too ashamed to talk; HE hated arguments | HE talked too much; HE had a terrible cough
- helped B because | HE had some free time; HE liked being useful | HE WAS struggling with the boxes; HE looked lost
- could not help B because | HE WAS too busy; HE lacked the right tools | HE had come too late; HE refused to explain the problem
- asked B for directions because | HE WAS lost; HE had no map | HE knew the town well; HE looked like a local
- asked B a question, but | HE got no reply; HE did not understand the answer | HE refused to answer; HE only shrugged
- warned B that | HE would call the police; HE would not ask twice | HE WAS standing too near the edge; HE could lose HIS licence
- promised B that | HE would return the book; HE would never do it again | HE would be paid by Friday; HE would not be disappointed
- told B that | HE WAS resigning; HE had a headache | HE WAS fired; HE should see a dentist
- asked B whether | HE might leave early; HE could borrow a pen | HE wanted some tea; HE had slept well
- sued B because | HE wanted compensation; HE had been cheated | HE had broken the contract; HE had damaged the fence
- trusted B because | HE had no reason for doubt; HE WAS rather naive | HE had never lied; HE always kept HIS word
- distrusted B because | HE had been fooled before; HE WAS suspicious by nature | HE kept changing HIS story; HE had lied twice
- praised B because | HE WAS impressed; HE wanted to be encouraging | HE had done a fine job; HE had saved the project
- criticised B because | HE had very high standards; HE WAS unhappy with the work | HE had missed the deadline; HE WAS careless
- comforted B because | HE knew how grief felt; HE could not bear to see tears | HE WAS crying; HE had just had bad news
- congratulated B when | HE heard the news; HE saw the results | HE won the prize; HE WAS promoted
- beat B at chess because | HE had practised more; HE WAS the stronger player | HE made a silly mistake; HE WAS only a beginner
- lost to B because | HE WAS out of practice; HE had hurt HIS knee | HE WAS much faster; HE had trained all year
- could not lift B because | HE WAS too weak; HE had a bad back | HE WAS too heavy; HE kept wriggling
- could not hear B because | HE had earplugs in; HE WAS rather deaf | HE spoke so softly; HE WAS mumbling
- did not recognise B because | HE had forgotten HIS glasses; HE had a poor memory for faces | HE wore a mask; HE had changed so much
- woke B because | HE had heard a noise; HE wanted company | HE WAS snoring; HE had overslept
- waited for B because | HE did not want to go alone; HE had promised to | HE WAS running late; HE walked so slowly
- overtook B because | HE WAS in a hurry; HE had a faster car | HE WAS going so slowly; HE had stopped to rest
- made B a sandwich because | HE enjoyed feeding people; HE had bread left over | HE WAS hungry; HE had missed lunch
- bought B a present because | HE wanted to say thank you; HE felt guilty | HE WAS retiring; HE had been so helpful
- sold B a bicycle because | HE needed the cash; HE no longer rode it | HE offered a good price; HE needed a way to get to work
- bought a table from B, and | HE paid in cash; HE regretted the purchase | HE offered to deliver it; HE gave a discount
- reported B because | HE felt it was HIS duty; HE had witnessed the fraud | HE had broken the rules; HE had taken a bribe
- blamed B although | HE had no proof; HE knew the charge was unfair | HE had done nothing wrong; HE had an alibi
- punished B because | HE wanted to set an example; HE had lost patience | HE had cheated; HE had disobeyed an order
- invited B to dinner because | HE loved having guests; HE had made too much soup | HE WAS new in town; HE told such good stories
- turned B away because | HE had no room left; HE WAS about to close | HE had no ticket; HE WAS drunk
- interrupted B because | HE had urgent news; HE WAS getting bored | HE had been talking for an hour; HE WAS giving away the secret
- corrected B because | HE knew the real figure; HE could not stand errors | HE had got the date wrong; HE had misspelled a word
- explained the plan to B again because | HE wanted to be understood; HE had put it badly | HE had not been listening; HE still looked confused
- taught B to swim because | HE had once been a lifeguard; HE liked giving lessons | HE WAS afraid of water; HE had never learned
- learned a lot from B because | HE listened carefully; HE WAS eager to improve | HE explained things clearly; HE had decades of experience
- feared B because | HE WAS easily frightened; HE had been bullied before | HE had a violent temper; HE carried a knife
- frightened B because | HE WAS holding an axe; HE burst in without knocking | HE WAS nervous already; HE had thought the house was empty
- annoyed B because | HE kept whistling; HE never washed up | HE WAS trying to concentrate; HE hated noise
- impressed B because | HE spoke six languages; HE worked so quickly | HE had expected much less; HE had never seen such skill
- disappointed B because | HE broke HIS promise; HE did not show up | HE had hoped for more; HE had expected an apology
- laughed at B because | HE found the hat ridiculous; HE had a cruel streak | HE had slipped on the ice; HE wore odd socks
- pitied B because | HE had a soft heart; HE had been through the same | HE had lost everything; HE had no friends
- followed B because | HE did not know the way; HE WAS curious | HE seemed to know the way; HE WAS acting suspiciously
- hid from B because | HE did not want to be found; HE still owed money | HE WAS coming to collect a debt; HE looked furious
- searched for B, but | HE soon gave up; HE found nobody | HE had already left; HE WAS nowhere to be seen
- wrote to B, but | HE forgot to post the letter; HE never got an answer | HE never wrote back; HE had moved away
- offered B a job, but | HE could not pay much; HE later withdrew the offer | HE turned it down; HE already had one
- offered B a seat because | HE WAS polite; HE WAS getting off soon | HE looked exhausted; HE WAS on crutches
- gave B an umbrella so that | HE would seem generous; HE would have less to carry | HE would stay dry; HE could walk home
- sent B the report so that | HE could get some feedback; HE could go on holiday | HE could check it; HE would know what had happened
- took the keys from B because | HE wanted to lock up; HE needed the van | HE had been drinking; HE WAS unfit to drive
- drove B to the station because | HE WAS going that way; HE had offered to | HE had a train to catch; HE had no car
- covered a shift for B because | HE wanted the extra pay; HE owed a favour | HE WAS off sick; HE had a funeral to attend
- replaced B because | HE WAS better qualified; HE WAS next in line | HE had retired; HE had fallen ill
- recommended B because | HE had been a happy customer; HE WAS asked for a name | HE did careful work; HE charged fair prices
- complained about B because | HE had been overcharged; HE felt insulted | HE had been rude; HE played loud music at night
- refused to pay B because | HE WAS not satisfied; HE had run out of money | HE had botched the job; HE had not delivered the goods
- tipped B well because | HE liked the service; HE WAS feeling rich | HE had been so attentive; HE had carried all the bags
- consulted B because | HE WAS unsure what to do; HE wanted a second opinion | HE WAS an expert; HE had handled such cases before
- ignored B because | HE WAS absorbed in a book; HE WAS still offended | HE WAS always complaining; HE had nothing useful to say
- argued with B because | HE disliked the proposal; HE WAS sure of HIS facts | HE had proposed something foolish; HE had parked across the drive
- voted for B because | HE wanted change; HE believed the promises | HE had promised lower taxes; HE WAS the most honest candidate
- defended B because | HE hated injustice; HE WAS a loyal friend | HE had been wrongly accused; HE could not speak for the shock
- rescued B when | HE heard the screams; HE saw the smoke | HE fell into the river; HE WAS trapped in the lift
- scolded B when | HE saw the mess; HE noticed the broken vase | HE spilled the paint; HE came home late
- reminded B of the meeting because | HE wanted everyone there; HE WAS chairing it | HE often forgot things; HE had missed the last one
- begged B for more time because | HE WAS far from finished; HE could not pay yet | HE had the power to grant it; HE had set the deadline
- gave B a day off because | HE WAS a fair employer; HE could spare one worker | HE had worked all weekend; HE had a fever
- lied to B because | HE WAS afraid of being punished; HE had something to hide | HE would have been hurt by the truth; HE could not keep a secret
- confided in B because | HE needed to talk; HE could not bear it alone | HE WAS a good listener; HE WAS known to be discreet
- stared at B because | HE could not believe HIS eyes; HE had no manners | HE WAS covered in flour; HE looked familiar
- bumped into B because | HE WAS not looking; HE WAS staring at HIS phone | HE had stopped so suddenly; HE WAS blocking the door
- let B in because | HE recognised the voice; HE had been expecting a visitor | HE had a valid pass; HE WAS soaked with rain
- searched B because | HE suspected a theft; HE had orders to | HE had set off the alarm; HE WAS hiding something
- interviewed B because | HE WAS writing an article; HE had a post to fill | HE had seen the accident; HE had applied for the post
- photographed B while | HE WAS testing a new camera; HE still had some film | HE WAS posing by the door; HE WAS asleep
- examined B and found that | HE could offer no diagnosis; HE needed better instruments | HE had a broken rib; HE WAS perfectly healthy
- met B and asked if | HE could have a word; HE might get a refund | HE needed anything; HE had enjoyed the trip
- called B and said that | HE would be late; HE needed a favour | HE had left HIS coat behind; HE had got the job
- greeted B and offered | HIS congratulations; HIS help | HIM a drink; HIM a chair
- went up to B and gave | HIS name; HIS opinion of the play | HIM a parcel; HIM a hug
- stopped B and demanded | HIS money back; HIS share | HIS passport; that HE open the bag
- rang B to ask for | HIS own test results; HIS deposit back | HIS advice; HIS permission
- wrote to B to express | HIS thanks; HIS regret | admiration for HIS work; concern about HIS health
- spoke to B and then | HE went back to HIS desk; HE felt relieved to have said it | asked HIM to leave; showed HIM the way out
- liked B because | HE WAS fond of quiet people; HE enjoyed a good joke | of HIS honesty; of HIS sense of humour
- was grateful to B for | saving HIS life; fixing HIS car | HIS patience; HIS generous gift
- was angry with B for | losing HIS luggage; wasting HIS time | HIS carelessness; forgetting HIS manners
- was jealous of B because | HE earned far less; HE WAS insecure | HE WAS so popular; HE had been promoted first
- was worried about B because | HE had heard nothing for days; HE tended to fret | HE had stopped eating; HE looked so pale
- was proud of B because | HE had been the mentor; HE knew how hard the test was | HE had passed the exam; HE had told the truth
- was arrested by B because | HE had robbed a shop; HE WAS driving too fast | HE had a warrant; HE had seen the crime
- was hired by B because | HE had the right skills; HE interviewed well | HE needed a deputy; HE WAS short of staff
- was thanked by B because | HE had returned the purse; HE had given good advice | HE WAS grateful; HE appreciated the effort
- was dismissed by B since | HE WAS always late; HE had falsified the records | HE had to cut costs; HE would not tolerate laziness
- was helped by B when | HE fell on the stairs; HE ran out of petrol | HE had a spare moment; HE noticed the difficulty
- was paid by B once | HE had finished the work; HE handed in the invoice | HE had inspected the work; HE had been to the bank
- got a letter from B, but | HE never opened it; HE could not read the handwriting | HE had forgotten to sign it; HE had put on no stamp
- received a loan from B because | HE WAS short of cash; HE wanted to open a shop | HE WAS generous; HE had money to invest
- took lessons from B because | HE wanted to improve; HE kept failing the test | HE taught so well; HE charged very little
- rented a room from B because | HE had nowhere to stay; HE could not afford a flat | HE had one standing empty; HE asked a low rent
- owed B an apology because | HE had behaved badly; HE had jumped to conclusions | HE had been right all along; HE had been treated unfairly
- relied on B because | HE could not manage alone; HE knew nothing about computers | HE WAS dependable; HE never missed a day
- disagreed with B although | HE did not say so; HE could offer no better idea | HE had made a strong case; HE sounded convincing
- believed B although | HE had some doubts; HE had been warned not to | HE WAS lying; HE offered no evidence
- kept B on although | HE could hardly afford the wages; HE had been advised against it | HE often made mistakes; HE had asked to leave
- did not invite B because | HE had too few chairs; HE WAS still bitter | HE always started fights; HE lived too far away
- did not charge B because | HE WAS feeling generous; HE had made a mistake in the order | HE WAS a regular customer; HE had no money
- did not wake B because | HE WAS considerate; HE tiptoed in | HE needed the sleep; HE WAS a heavy sleeper
- could not keep up with B because | HE WAS out of breath; HE had a blister | HE ran so fast; HE had such long legs
- could not persuade B because | HE argued so poorly; HE had no evidence | HE WAS too stubborn; HE had made up HIS mind
- could not find B because | HE had the wrong address; HE WAS looking on the wrong floor | HE WAS hiding; HE had gone home
- could not afford B because | HE WAS nearly bankrupt; HE had a small budget | HE charged too much; HE had doubled HIS fees
- finished before B because | HE worked faster; HE had started earlier | HE kept taking breaks; HE had the harder task
- earned more than B because | HE worked longer hours; HE had more experience | HE worked only mornings; HE had just started
- arrived after B because | HE missed the bus; HE got stuck in traffic | HE had taken a short cut; HE had set off at dawn
- sent B home because | HE had no more work to hand out; HE WAS closing early | HE felt dizzy; HE kept sneezing
- asked B to be quiet because | HE WAS on the phone; HE had a migraine | HE WAS singing loudly; HE WAS disturbing everyone
- asked B to repeat it since | HE had not caught the number; HE wanted to write it down | HE had spoken too fast; HE had a strong accent
- told B to hurry because | HE WAS tired of waiting; HE wanted to lock the doors | HE WAS dawdling; HE would miss HIS flight
- advised B to rest as | HE had seen such injuries before; HE WAS concerned | HE had been overworking; HE had a high temperature
- brought B a blanket as | HE had an extra one; HE wanted to be hospitable | HE WAS shivering; HE had complained of the cold
- showed B around because | HE knew the building; HE WAS the host | HE had never been there; HE had only joined that day
- left B a note because | HE had to go out; HE could not wait any longer | HE WAS not in; HE WAS still asleep
- returned the drill to B after | HE had finished with it; HE had put up the shelf | HE asked for it back; HE complained that it was missing
- handed the phone to B so | HE could free HIS hands; HE would not have to speak | HE could take the call; HE could see the picture
- threw the ball to B, and | HE strained HIS shoulder doing so; HE aimed too high | HE caught it; HE dropped it
- told B a joke, but | HE forgot the ending; HE told it badly | HE did not laugh; HE had heard it before
- made B an offer, and | HE hoped it would be enough; HE refused to raise it | HE accepted at once; HE asked for time to think
- accused B of theft, and | HE later apologised for it; HE produced a witness | HE denied it; HE confessed
- knocked B over, so | HE said sorry; HE stopped to help | HE got up slowly; HE had a bruise for weeks
- cheated B, so | HE went to prison; HE felt guilty | HE demanded a refund; HE went to the police
- insulted B, so | HE WAS told to apologise; HE WAS thrown out | HE took offence; HE walked off in tears
- saved B from the fire, so | HE WAS given a medal; HE became a local hero | HE WAS deeply grateful; HE escaped without burns
- kept B waiting, so | HE made an excuse; HE offered a discount | HE grew impatient; HE read a magazine
- gave B a raise, so | HE had less profit that year; HE expected better work | HE bought a new car; HE agreed to stay
- wanted to meet B because | HE WAS a great fan; HE had a proposal to make | HE WAS famous; HE had written a fine book
- sat beside B because | HE wanted to chat; HE could find no other seat | HE seemed lonely; HE had saved a place
- moved away from B because | HE wanted some peace; HE WAS afraid of catching a cold | HE smelled of smoke; HE kept coughing
- checked the sums for B because | HE WAS good with figures; HE had been asked to | HE WAS bad at arithmetic; HE had lost HIS calculator
- translated for B because | HE spoke both languages; HE had grown up abroad | HE knew no French; HE could not follow the talk
- voted against B since | HE opposed the new road; HE preferred the other candidate | HE had broken every pledge; HE lacked experience
- suspected B because | HE had found a clue; HE trusted nobody | HE had the only key; HE had been seen nearby
- respected B even though | HE seldom showed it; HE held different views | HE WAS very young; HE could be harsh
- cooked for B, although | HE hated being in the kitchen; HE had few ingredients | HE WAS not hungry; HE had already eaten
- prepared a contract for B, which | HE had drafted overnight; HE had typed by hand | HE signed without reading; HE refused to sign
