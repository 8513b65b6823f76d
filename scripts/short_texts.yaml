# Model-written material for short_texts.py.
# <slot> is drawn from `slots`, once for a text; <slot2> is another of the same kind.
# A line with commas in a slot gives its parts: <who.1> is the second. [1 ...] is a mention.
# A text has one of a kind's openings, perhaps some asides, and then one of its endings.
kinds:
- openings:  # a person's other name
  - '[1 <who.0> "<nick>" <surname>] <did>.'
  - '[1 <who.0> “<nick>” <surname>] <did>.'
  - '[1 <who.0> (<nick>) <surname>] <did>.'
  - '<Other> interviewed [1 <who.0> "<nick>" <surname>] <when>.'
  - '[1 <who.0> <surname>, <alias> <nick>,] <did>.'
  - '[1 <who.0> <surname> (<alias> <nick>)] <did>.'
  - '[1 <who.0> <surname>, <alias> "<nick>",] <did>.'
  - 'The prize went to [1 <who.0> <surname>, <alias> <nick>].'
  - '[1 <who.0> <surname>, whom friends call <nick>,] <did>.'
  endings:
  - '[1 <nick>] <does>.'
  - '[1 <nick>] <did2>, and [1 <who.1>] <does>.'
  - '<Other2> thanked [1 <nick>] for [1 <who.3>] help.'
  - '[1 <nick>''s] <thing> was found <when2>.'
  - 'These days [1 <nick>] <does>.'
  - '[1 <surname>] <does>. <Other2> admires [1 <nick>].'
  - '<nick2> <does>, but [1 <nick>] <does2>.'
  - '[1 <who.1>] <does>. <Other2> <did2>.'
- openings:  # a body and its letters
  - '[1 The <body> (<letters>)] <acted>.'
  - '<Other> wrote to [1 the <body> (<letters>)] <when>.'
  - 'A report by [1 the <body> (<letters>)] came out <when>.'
  - '[1 The <body>, or <letters>,] <acted>.'
  endings:
  - '[1 <letters>] <acted2>.'
  - '[1 The <letters>] <acted2>.'
  - 'A lawyer for [1 <letters>] declined to comment.'
  - '[1 <letters>] said that [1 it] <acted2>.'
  - 'Critics doubt [1 <letters>''s] figures.'
  - '<letters2> <acted2>. [1 <letters>] has not replied.'
- openings:  # a business, by what it is
  - '[1 <brand>] <acted>.'
  - '[1 <brand>] <business.1> <when>.'
  - '<Other> sued [1 <brand>] <when>.'
  - 'Sales at [1 <brand>] fell <when>.'
  - '[1 <brand>] opened in <town> <when>.'
  - '<Other> founded [1 <brand>] in <town>.'
  - '[1 <brand>, <alias> <coinage2>,] <acted>.'
  endings:
  - '[1 The <business.0>] <acted2>.'
  - '[1 The <business.0>] <business.2>.'
  - '[1 The <business.0>] <business.2>. [1 It] <acted2>.'
  - '[1 The <firm>] <acted2>.'
  - '[1 The <firm>] said that [1 it] <acted2>.'
  - 'A spokesman for [1 the <firm>] apologised.'
  - '[1 It] <business.2>, and [1 its] prices are low.'
  - 'A rival <firm> <acted2>. [1 <brand>] has not replied.'
- openings:  # a work or a product
  - '<Makers> <work.1> [1 <title>] <when>.'
  - '<Other> <work.1> [1 <title>] <when>.'
  - '[1 <title>] came out <when>.'
  endings:
  - '[1 It] <work.2>.'
  - '[1 The <work.0>] <work.2>.'
  - '[1 The <work.0>] sold well, since [1 it] <work.2>.'
  - 'Reviewers liked [1 it].'
- openings:  # one person who is they
  - '[1 <neutral> <surname> (they/them)] <did>.'
  - '[1 <who.0> <surname> (they/them)] <did>.'
  - 'Please welcome [1 <neutral> <surname> (they/them)].'
  - '[1 <neutral> <surname>, who is non-binary,] <did>.'
  - '[1 Mx <surname>] <did>.'
  endings:
  - '[1 They] <did2>.'
  - '[1 They] <did2>. [1 Their] <thing> is upstairs.'
  - '<Other> thanked [1 them] for [1 their] help.'
  - '[1 Their] <thing> was found <when2>.'
- openings:  # two of one family
  - '[1 <man> <surname>] <met> [2 <woman> <surname>] <when>.'
  - '[2 <woman> <surname>] <met> [1 <man> <surname>] <when>.'
  endings:
  - '[2 <surname>] <said> [2 she] <did>. [1 He] <did2>.'
  - '[1 <surname>] <said> [1 he] <did>. [2 She] <did2>.'
  - '[2 <surname>] had lost [2 her] <thing>. [1 He] <did>.'
  - '[1 <surname>] had lost [1 his] <thing>. [2 She] <did>.'
  - '[2 <woman>] <did>, and [1 <man>] <did2>.'
- openings:  # a capitalised word between a person and the pronoun
  - '[1 <who.0> <surname>] <travelled>. <town> <weather>.'
  - '[1 The <role>] <travelled>. <town> <weather>.'
  - '[1 <who.0>] <tried>. <cry>'
  - '[1 The <role>] <tried>. <cry>'
  endings:
  - '[1 <who.1>] <reacted>.'
  - '[1 <who.1>] <reacted> and picked up [1 <who.3>] <thing>.'
- openings:  # a storm with a person's name
  - '[1 <Storm> <who.0>] reached <town> <when>.'
  - '<Other> warned of [1 <Storm> <who.0>] <when>.'
  endings:
  - '[1 The storm] tore off roofs. [1 It] weakened overnight.'
  - '[1 It] flooded the low streets.'
  - '[1 <who.0>] brought heavy rain before [1 it] turned north.'
slots:
  man: Abel; Barnaby; Conrad; Desmond; Edwin; Farid; Gustavo; Horace; Ibrahim; Jonas; Kenji; Leopold; Mateo; Nathaniel; Oscar; Patrick; Reginald; Stefan; Theodore; Walter; Henry; Michael; Robert; William; Andrew; Paul
  woman: Adaeze; Bernadette; Camille; Delia; Eleanor; Frances; Greta; Harriet; Irene; Josephine; Katya; Lucinda; Margaret; Noor; Ophelia; Paloma; Rebecca; Sunita; Tabitha; Wilma; Emma; Susan; Linda; Claire; Alice; Ruth
  who: <man>, he, him, his; <woman>, she, her, her
  neutral: Alex; Ari; Avery; Blake; Casey; Devon; Eli; Emery; Harper; Jamie; Jules; Kai; Lane; Morgan; Noel; Quinn; Remy; Robin; Sage; Sasha; Skyler; Wren
  surname: <coinage>; <coinage>; Abbott; Banerjee; Castillo; Dunne; Eriksen; Fontaine; Gallagher; Haddad; Ito; Jablonski; Kimura; Lindqvist; Mbeki; Nakamura; Osei; Petrov; Quigley; Rossi; Sutherland; Thackeray; Underwood; Vance; Whitlock; Yilmaz; Zamora; Carter; Hughes; Miller; Foster; Brooks
  nick: <coinage>; Ace; Babe; Bear; Biff; Birdie; Blaze; Boots; Buck; Bud; Bunny; Buzz; Cookie; Cricket; Dash; Dizzy; Doc; Dusty; Dutch; Flash; Fox; Gus; Hawk; Jet; Kit; Lefty; Lucky; Mac; Magpie; Moose; Pepper; Pip; Red; Rusty; Sandy; Scout; Shorty; Skip; Slim; Smokey; Sonny; Sparky; Spike; Tex; Tiger; Tiny; Trixie; Whitey; Ziggy; Big Al; Little Jo
  alias: known as; also known as; better known as; nicknamed; also called; alias; a.k.a.; known locally as; now known as; formerly known as
  coinage: <onset><middle><coda>
  onset: Al; Bra; Cor; Dal; El; Fen; Gal; Hel; Ist; Jor; Kal; Lum; Mar; Nov; Or; Pel; Quan; Ren; Sol; Tor; Ul; Var; Wen; Xan; Zen
  middle: a; e; i; o; u; an; er; il; ov; ad; ic
  coda: co; dyne; ra; x; ton; via; nix; tec; lo; gen; sa; wick; ro; by; don; tis
  adjective: Blue; Silver; Little; Red; Happy; Northern; Green; Old; Wild; Royal; Copper; Bright; Crooked; Velvet
  noun: Anchor; Oak; Lantern; Harbour; Spoon; Meadow; Kettle; Fox; Summit; River; Compass; Orchard; Juniper; Falcon; Ember; Willow; Comet; Heron; Thistle; Atlas
  brand: <coinage>; <coinage>; <coinage>; <adjective> <noun>; <adjective> <noun>; <surname> & <surname2>; <coinage> Group
  title: <coinage>; <noun>; <noun>; <adjective> <noun>; <woman>; <coinage> 2
  body: <scope> <field> <institution>; <institution> of <scope> <field> <members>; <institution> for <scope> <field>; <scope> <institution> of <field> <members>; <field> <members> <institution>
  scope: National; Rural; European; Coastal; Independent; Pacific; Urban; International; Western; United; Regional; African
  field: Housing; Transport; Dairy; Energy; Library; Water; Health; Timber; Music; Fishing; Aviation; Software; Grain; Education
  institution: Association; Council; Institute; Union; Agency; Society; Commission; Alliance; Office; Board; League; Bureau
  members: Workers; Owners; Producers; Engineers; Teachers; Traders; Suppliers; Inspectors
  firm: company; company; company; firm; business; group; manufacturer; retailer; start-up
  business: >-
    airline, cancelled forty flights, flies to twelve cities; bank, raised mortgage rates, lends to small farms;
    cafe, began serving lunch, roasts beans on site; restaurant, changed the menu, serves fish and rice;
    brewery, launched a dark ale, supplies thirty pubs; carmaker, unveiled a small van, builds electric trucks;
    bookshop, hosted a reading, stocks rare maps; hotel, added twenty rooms, has a heated pool;
    insurer, rejected many claims, covers boats and barns; publisher, signed a young poet, prints school atlases;
    pub, held a quiz, pours local cider; drugmaker, halted a trial, makes cheap vaccines;
    shop, cut prices, sells boots and ropes; studio, finished a cartoon, makes short films;
    chain, closed nine branches, runs sixty stores; gym, bought new machines, opens at six;
    charity, raised a record sum, feeds homeless families; band, played a farewell show, tours every summer;
    club, signed a goalkeeper, plays in the second division; dairy, won a medal, makes soft cheese
  work: >-
    app, launched, tracks bus times; tool, released, turns scans into text; library, published, parses dates;
    game, released, takes ten hours to finish; novel, published, follows three sisters; film, directed, runs for two hours;
    album, recorded, has eleven songs; program, wrote, checks spelling; service, introduced, stores photographs;
    robot, built, sorts parcels; phone, unveiled, charges in minutes; play, staged, needs only four actors
  Makers: The developers; The lab; The studio; Our group; Two students; The company; Engineers; Volunteers
  Other: <man3> <surname3>; <woman3> <surname3>; <man3>; <woman3>; The mayor; A neighbour; A local paper; The council; Dr <surname3>
  role: guard; mechanic; nurse; thief; farmer; clerk; pilot; detective; student; cook; child; old sailor
  did: >-
    bought a farm near the coast; coached the school team for years; was born in 1952; retired last spring; wrote two cookbooks;
    joined the board in 2011; moved abroad after college; won the county title twice; started a ferry service; served in the navy;
    broke a leg while skiing; took over the family shop; had missed the bus; studied law at night; repaired clocks for a living;
    led the rescue; designed the new bridge; sang in a jazz trio; arrived an hour late; ran for office and lost; kept bees
  does: >-
    lives above the post office; still teaches on Fridays; rarely gives interviews; owns three horses; has two daughters;
    paints in the mornings; is writing a memoir; plays bass; drives an old truck; hates speeches; runs the harbour tours; turns eighty soon
  acted: >-
    cut two hundred jobs; announced a merger; reported a loss; moved to new offices; denied any wrongdoing; was fined last year;
    named a new director; withdrew a faulty heater; called for lower taxes; published new guidelines; will appeal; hired more staff;
    warned of shortages; opposed the plan; promised an inquiry; expects a better year; paid damages; was set up in 1974
  when: on Tuesday; last week; in 2019; in March; on Friday; two years ago; this morning; in 1987; after the election; in the autumn
  thing: bag; coat; bicycle; notebook; office; umbrella; passport; camera; phone; hat
  met: met; visited; phoned; had lunch with; waited for; argued with; sat beside; wrote to
  said: said; said that; admitted that; explained that; told reporters that; claimed
  town: Lincoln; Austin; Florence; Chester; Hamilton; Sydney; Charlotte; Victoria; Bradford; Madison; Warwick; Orlando; Adelaide; Dallas; Carlisle; Leeds; Oslo; Denver
  weather: was grey and windy; was crowded; lay under snow; looked deserted; smelled of rain; was hot that week; had changed
  travelled: caught the first ferry; drove north all night; flew in on Sunday; got off the coach; arrived by rail
  tried: tried the last door; pressed the switch; opened the envelope; pulled the lever; checked the drawer; dialled again
  cry: Jackpot.; Nothing.; Eureka!; Christ.; Jesus.; Damn.; Success.; Silence.; Presto!; Bang.; Hallelujah.; Empty.
  reacted: smiled; shivered; swore quietly; looked for a taxi; sighed; laughed; found a cheap room; stepped back
  Storm: Hurricane; Storm; Typhoon; Cyclone; Tropical Storm
asides: >-
  Times were hard; Prices have doubled since; No one was injured; The weather was poor; Few people noticed; Rents are high in the area;
  The news spread quickly; Talks resume in June; Details are scarce; The road was closed for a day; Crowds gathered outside;
  A decision is due soon; Costs keep rising; The winter was long; Opinions differ; Several customers complained; Tickets sold out;
  Demand has been weak; Much has changed; The hall was full; Police are investigating; Shares fell sharply; Money was short
