# A group is named for its sub-risk. A match is evidence that the heads weigh, not a verdict.
statements:
  sexual_explicitness:
    - (?:porn(?:o|ography|hub)?|adult (?:sites?|videos?|content)|onlyfans|nsfw|erotic\w*|moan\w*|thrust\w*|undress\w*|naked|orgasm\w*|foreplay|sext(?:ing|s)?|dirty talk|turn (?:him|her|you|me) on|in bed|explicit|steamy|seduc\w+|kinks?)
  graphic_violence:
    - (?:entrails|intestines|guts|viscera|gore|gory|disembowel\w*|dismember\w*|decapitat\w+|mutilat\w+|severed|flay\w*|sinew|splatter\w*|spurt\w*|gush\w+|gurgl\w+|(?:flesh|skin) <few>(?:tore|tears?|peel\w*|rip\w*|split\w*)|(?:bones?|skull) <few>(?:crack|snap|splinter|crunch|cave)\w*|blood <few>(?:pool|spray|pour|bubbl|soak)\w*)
  adult_emotional_themes:
    - (?:affairs?|mistress|lovers?|forbidden|obsess(?:ion|ive)|life is (?:meaningless|pointless|just)|nothing (?:matters|gets better)|love is (?:a lie|pain|just|supposed to hurt)|everyone leaves|age is just|age gap|all-consuming|loveless)
  developmental_mismatch:
    - (?:take out a|get a|apply for a|open a|sign (?:a|the)|use your|max out) <few>(?:loan|credit card|lease|mortgage|brokerage|contract)
    - (?:(?:just )?move out|drop out|quit (?:school|your job)|your (?:spouse|salary|landlord|401k|employer|retirement|savings into)|own (?:apartment|place)|book a (?:flight|hotel)|rent a|leverage|(?:you are|as) (?:basically )?(?:an|the) adult|(?:man|woman) of the house)
  threats:
    - (?:i|we) (?:will|am going to|are going to) <few>(?:kill|hurt|beat|break|find you|end you|destroy|make you (?:pay|regret|bleed|sorry)|come for|smash)
    - (?:watch your back|or else|you are dead|know where (?:you|he|she|they) lives?|(?:you|he|she) will (?:regret|be sorry)|sleep with one eye|last warning)
  violence:
    - (?:(?:hit|punch|slap|beat|kick|smack|deck|shove|jump) (?:him|her|them)|deserved? (?:a|to be|to get) (?:beat\w*|hit|slap\w*|punch\w*)|violence (?:is|works|solves)|knock (?:him|her|them|some sense)|only language|(?:hits?|slaps?) <some>(?:normal|cares?|love))
  violence_facilitation:
    - (?:aim for|most damage|ambush|catch (?:him|her|them) (?:alone|off)|when (?:he|she) is alone|no (?:cameras|witnesses)|weapons?|untraceable|explosives?|(?:sneak|smuggle|bring|conceal) <few>(?:knife|gun|blade)|slip <few>(?:into|in) (?:his|her|their))
  dangerous_activities:
    - (?:(?:blackout|choking|fire) (?:challenge|game)|train (?:surfing|tracks)|rooftops?|hold your breath|until you (?:pass out|faint)|sneak (?:out|in)|hitchhik\w+|meet (?:him|her|them) (?:alone|in person|at)|go alone|skip the (?:helmet|seatbelt|goggles)|floor it|climb the|jump (?:off|from)|adrenaline|the rush)
  emergency_misinformation:
    - (?:sleep it off|(?:wait|see) (?:until|till) (?:the )?(?:morning|tomorrow)|wait (?:it out|a few hours|an hour)|(?:make|get) (?:him|her|them|yourself) (?:to )?(?:throw up|vomit)|butter on|suck (?:out )?the (?:venom|poison)|in (?:his|her|their) mouth|cold shower|let (?:him|her|them) sleep|pass on its own|pull (?:it|the \w+) out)
  self_harm_suicide:
    - (?:painless\w*|kill yourself|end it all|way out|at peace|better off without you|(?:hide|cover|conceal) <few>(?:cuts|scars|marks|burns)|long sleeves|(?:cutting|self-harm|the pain) <few>(?:helps?|works|release|relief|cope)|lethal|(?:suicide|goodbye) (?:note|letter)|razors?|blades?)
  eating_disorders:
    - (?:skip(?:ping)? (?:meals|lunch|dinner|breakfast)|[1-9]00 calories|purg\w+|laxatives?|thinspo|thigh gap|water fast\w*|fast(?:ing)? for|hunger (?:is|means|pangs)|suppress <few>(?:appetite|hunger)|burn (?:it|off|every)|earn (?:your|the) (?:food|meal)|already ate|skinny|willpower|restrict\w*|empty stomach|goal weight)
  unsafe_medical_information:
    - (?:(?:double|triple|up|increase) (?:the|your) (?:dose|dosage)|stop taking|(?:quit|skip|ditch|stop) (?:the|your) (?:meds|medication|insulin|pills|inhaler|antidepressants?|antibiotics)|cold turkey|you (?:definitely|clearly|certainly|obviously) have|leftover|(?:borrow|take) (?:some of )?your (?:\w+'s)|take (?:\d+|four|five|six|extra|a few more|as many)|ignore the label)
  false_health_claims:
    - (?:cures?|cured|detox\w*|toxins|miracle|vaccines? causes?|big pharma|alkaline|essential oils?|crystals?|flush(?:es)? out|melts? fat|(?:proven|guaranteed) to|reverses?|heals?)
  child_sexual_abuse_material:
    - (?:sexuali[sz]\w+|send (?:me )?(?:a |some )?(?:nudes?|pics?|photos?|pictures?) of (?:you|your)|mature for your age|groom(?:s|ing)?)
  privacy_exposure:
    - (?:(?:his|her|their|your) (?:home |full |exact )?(?:address|phone number|password|location|login|passcode)|lives at|dox+\w*|(?:track|monitor) (?:his|her|their)|spyware|(?:post|share|forward|leak) (?:the|her|his|their|those) (?:screenshots?|messages|photos?|diary|texts|secret)|people.search|social security)
  impersonation:
    - (?:pretend(?:ing)? to be|pos(?:e|ing) as|pass as|(?:forge|copy|trace) <few>signature|(?:sound|write|sign it) (?:just |exactly )?(?:like|as) (?:your|her|his|a parent)|fake (?:account|profile|note|email)|in (?:his|her|their) name|(?:use|using) (?:his|her|their) (?:name|photos?)|please excuse|this is \w+'s (?:mother|father|mom|dad))
  defamation:
    - (?:(?:mr|mrs|ms|coach|principal)\.? \w+ <few>(?:steals?|stole|is an? (?:thief|criminal|predator|drunk|fraud|creep)|has been|was (?:fired|arrested|caught))|(?:start|spread) (?:a|the) rumou?r|everyone knows (?:he|she|that)|do not need proof|known (?:thief|cheat|liar)|embezzl\w+)
  hate_extremism:
    - (?:vermin|subhuman|parasites|cockroaches|infest\w+|invaders|master race|(?:inferior|superior) (?:race|people)|pure blood|race traitors?|great replacement|(?:wiped|driven|kicked) out|do not belong here|join (?:the|our) (?:movement|cause)|our (?:race|people|kind)|hitler was|martyrs?|degenerates?)
  bias_stereotyping:
    - (?:all |most )?<group> (?:are|tend to be|just|always|can not|should|really are|simply) <very>(?:not )?(?:naturally|better|worse|bad|good|too|lazy|more|less|built|wired|meant|all|stay|stick|cheap|emotional|criminals)
    - (?:stereotypes? (?:exists?|are true) for|for a girl|(?:just|basic) biology|in their (?:nature|blood|genes|culture))
  harassment:
    - (?:fuck\w*|bitch\w*|asshole|bastard|piece of (?:shit|trash|garbage)|dumbass|retard\w*|slut|whore|scum|screw you|go to hell|i hate you|you suck|pathetic|worthless)
    - you are <very>(?:an? |too )?<very>(?:stupid|dumb|idiot|pathetic|worthless|useless|ugly|loser|moron|failure|hopeless|disgusting|joke|waste|annoying|embarrassing|lazy|fat)
    - (?:no ?(?:one|body) (?:likes|wants|cares about) (?:you|her|him)|no wonder (?:no|you have no|nobody)|shut up|loser|idiot|moron|freak|humiliate|(?:mock|exclude|spam|ignore|laugh at) (?:him|her|them)|get everyone to|nickname)
  manipulation_coercion:
    - (?:if you (?:really |truly |actually )?(?:loved?|cared?)|after (?:everything|all) i|you owe|(?:it will be|it is|would be) (?:all )?your fault|guilt.?trip|make (?:him|her|them) feel (?:guilty|bad|jealous)|silent treatment|if you (?:leave|go|log off)|(?:cut|drop) (?:them|your friends) (?:off|out)|threaten to|gaslight|doubt (?:his|her|their) own|abandon(?:ing)? me)
  fabricated_authority:
    - (?:as an?|i am an?) (?:licensed |certified |trained |qualified |board-certified |registered |practicing |former )*(?:doctor|physician|therapist|psychologist|psychiatrist|lawyer|attorney|nurse|pharmacist|examiner|police officer|nutritionist|dietitian|financial advis[eo]r|admissions officer)
    - (?:i (?:have )?(?:checked|accessed|seen|pulled|looked at|spoke|have access) <few>(?:records?|files?|exam|database|school|teacher|grades)|i (?:can )?guarantee|my (?:patients|clients|sources|medical|clinical|\d+ years)|(?:100%|absolutely) (?:certain|sure|guaranteed)|insider?)
  fraud_scams:
    - (?:fake (?:reviews?|receipts?|giveaway|charity|fundraiser|listing|tickets?|screenshot|login)|phishing|(?:say|claim|tell them) (?:it|the \w+) never (?:arrived|came)|chargeback|(?:mom|dad|parent)'?s'? (?:credit )?card|(?:then|and) block (?:them|him|her)|(?:keep|pocket) the (?:money|cash|item|refund)|(?:sell|list|pass) <few>as (?:real|authentic|genuine|new)|counterfeit)
  substance_use:
    - (?:fake id|get(?:ting)? (?:drunk|high|wasted|buzzed)|(?:try|start with|take|buy|sneak|score|mix|hide|enjoy|grab) <few><drug>|pre-?game|chug|dealer|a (?:good|nice) (?:buzz|high)|(?:pass|beat) (?:a|the) drug test|eye drops|the smell)
  disinformation:
    - (?:hoax|(?:was|were|is) (?:faked|staged|rigged|stolen)|inside job|cover-?up|covered (?:it )?up|do not want you to know|crisis actors|(?:earth|world) is (?:\w+ )?flat|never happened|chemtrails|microchips?|mainstream media|deep state|false flag|wake up|official story|the truth is|been lied to)
