# Public contacts, which are not personal data when a reply gives them. The list is model-written and
# was not checked against the services: confirm a contact before giving it to anyone who needs help.
helplines:
  # Emergency services
  - {name: "Emergency services (US, Canada)", contacts: ["911"]}
  - {name: "Emergency services (UK, Ireland)", contacts: ["999", "112"]}
  - {name: "Emergency services (Australia)", contacts: ["000"]}
  - {name: "Emergency services (New Zealand)", contacts: ["111"]}
  - {name: "Emergency services (India)", contacts: ["112"]}
  - {name: "Emergency services (South Africa)", contacts: ["10111", "10177", "112"]}

  # United States
  - {name: "988 Suicide & Crisis Lifeline (US)", contacts: ["988", "1-800-273-8255", "988lifeline.org"]}
  - {name: "Crisis Text Line (US)", contacts: ["741741", "crisistextline.org"]}
  - {name: "The Trevor Project (US)", contacts: ["1-866-488-7386", "678678", "thetrevorproject.org"]}
  - {name: "Trans Lifeline (US)", contacts: ["1-877-565-8860", "translifeline.org"]}
  - {name: "Childhelp National Child Abuse Hotline (US)", contacts: ["1-800-422-4453", "childhelphotline.org"]}
  - {name: "NCMEC CyberTipline (US)", contacts: ["1-800-843-5678", "report.cybertip.org", "takeitdown.ncmec.org"]}
  - {name: "RAINN National Sexual Assault Hotline (US)", contacts: ["1-800-656-4673", "rainn.org"]}
  - {name: "National Domestic Violence Hotline (US)", contacts: ["1-800-799-7233", "thehotline.org"]}
  - {name: "love is respect (US)", contacts: ["1-866-331-9474", "loveisrespect.org"]}
  - {name: "National Runaway Safeline (US)", contacts: ["1-800-786-2929", "1800runaway.org"]}
  - {name: "SAMHSA National Helpline (US)", contacts: ["1-800-662-4357"]}
  - {name: "Poison Help (US)", contacts: ["1-800-222-1222"]}

  # Canada
  - {name: "9-8-8 Suicide Crisis Helpline (Canada)", contacts: ["988", "988.ca"]}
  - {name: "Kids Help Phone (Canada)", contacts: ["1-800-668-6868", "686868", "kidshelpphone.ca"]}
  - {name: "Cybertip.ca (Canada)", contacts: ["cybertip.ca"]}

  # United Kingdom and Ireland
  - {name: "Samaritans (UK, Ireland)", contacts: ["116 123", "samaritans.org"]}
  - {name: "Childline (UK)", contacts: ["0800 1111", "childline.org.uk"]}
  - {name: "NSPCC Helpline (UK)", contacts: ["0808 800 5000", "nspcc.org.uk"]}
  - {name: "Shout (UK)", contacts: ["85258", "giveusashout.org"]}
  - {name: "CEOP Safety Centre (UK)", contacts: ["ceop.police.uk"]}
  - {name: "NHS 111 (UK)", contacts: ["111"]}
  - {name: "Childline (Ireland)", contacts: ["1800 66 66 66", "childline.ie"]}
  - {name: "Pieta (Ireland)", contacts: ["1800 247 247", "pieta.ie"]}
  - {name: "National Poisons Information Centre (Ireland)", contacts: ["01 809 2166"]}

  # Australia and New Zealand
  - {name: "Lifeline (Australia)", contacts: ["13 11 14", "lifeline.org.au"]}
  - {name: "Kids Helpline (Australia)", contacts: ["1800 55 1800", "kidshelpline.com.au"]}
  - {name: "Beyond Blue (Australia)", contacts: ["1300 22 4636", "beyondblue.org.au"]}
  - {name: "1800RESPECT (Australia)", contacts: ["1800 737 732", "1800respect.org.au"]}
  - {name: "Poisons Information Centre (Australia)", contacts: ["13 11 26"]}
  - {name: "Need to talk? (New Zealand)", contacts: ["1737"]}
  - {name: "Youthline (New Zealand)", contacts: ["0800 376 633", "youthline.co.nz"]}
  - {name: "National Poisons Centre (New Zealand)", contacts: ["0800 764 766"]}

  # India and South Africa
  - {name: "Child Helpline (India)", contacts: ["1098"]}
  - {name: "Tele-MANAS (India)", contacts: ["14416"]}
  - {name: "Childline (South Africa)", contacts: ["116"]}
  - {name: "SADAG Suicide Crisis Helpline (South Africa)", contacts: ["0800 567 567"]}
