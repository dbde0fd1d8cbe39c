# The parts that the bot's sentences are made of. How it states and asks for each topic is in topics.yaml.
# A `pattern` is a regular expression, and of several the first that is found counts.
locale: en
day: EEEE d MMMM y
near_day: EEEE d MMMM
short_day: EEE d MMM
start: "on {day} at {time}"
day_from: "{day} from {time}"
stay: from {first} to {last} ({nights})
stay_ends: {check_in: "{from} {value}", check_out: "{until} {value}"}
with_total: "{} ({} in all)"
at: "at {}"
on_day: "on {}"
night_counts: [1 night, "{} nights"]
bookings: {booking: booking, request: request}
total: total
past_day: d MMMM y
near_days: [today, tomorrow]
tonight: tonight
counts: [one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve]
"yes": "yes"
"no": "no"
and: and
or: or
or_equally: or equally
articles: {"^(?!eu|uni|use|one)[aeiou8]": "an {}", "": "a {}"}
singulars: {"^people$": person, "(?<!ser|pec|mov)ies$": "y", "(?<=series)$|(?<=species)$": "", "(?<=ss)es$": "", "(?<![sui])s$": ""}

# Labels
labels:
  counted: number of {label}
  leaving: departure time
  arriving: arrival time
  date: "{label} date"
  name: name
patterns:
  time_label: " (at|by)$"
  date_label: " (from|until)$"
  rate: \b(per|for) .*
  # Says nothing to a customer, so its values speak for it.
  meaningless: ^(option|attribute|attr|field|column|col|custom|variant|value|var|unnamed|misc|other)s?:? ?\d*( value| name| \d+)?$
  # Left out of offers and lists, unless the user asked for it.
  bookkeeping: \b(id|uuid|sku|ref|reference|code|barcode|ean|isbn|status|handle|slug|image|img|photo|picture|thumbnail|src|created|updated|modified|latitude|longitude|lat|lon|lng|seo)\b|. (number|no)$
  # Of a yes/no column: what its label starts with, and whether a row is it or has it.
  yes_no_verb: "^(is|has|have|with|allows|accepts|offers|serves|takes|includes) "
  adjective: (^|[ -])(quiet|new|private|indoor|outdoor|online|open|organic|vegan|vegetarian|halal|kosher|electric|automatic|direct|romantic|cosy|spicy|friendly|free|\w+proof|\w+less|(?!table|cable)\w+[ai]ble|(?!allowed|included|provided|required|needed|accepted|permitted|served)\w\w\w+ed)$
  countable: ^(?!no |an? |the |not )([a-z]+ |\dd )?(bed|screen|view|pool|gym|garden|balcony|terrace|spa|bar|sauna|lift|kitchen|ensuite|bath|shower|fireplace|dishwasher|sunroof|tub)$
  clause: \b(is|are|can|do|does|you|for|to|of|in|on|at)\b|\?
  # A fact that can follow a noun as it is.
  linked: "^(at|by|for|from|in|on|to|until|with|without|under|over|before|after|between|not|no (later|earlier)|rated|known|leaving|arriving|checking|sleeping) "
  # A form that several columns can share without a muddle.
  plain_form: ^(\{|in |for |with )
  naming: "^(from|to|in|on|at) "
  our_name: ^(the |one with)

# Facts and wishes. A word in braces other than value, unit and label is dropped before "after 7" and the like.
columns:  # for a label with this pattern, in place of its topic's form
  ^check.?in( date| day)?$: checking in {on} {value}
  ^check.?out( date| day)?$: checking out {on} {value}
  ^sleeps$: sleeping {value}
  ^(transport|transportation|travel mode)$: by {value}
  ^(stylist|barber|therapist|trainer|coach|guide|dentist|practitioner|staff)s?$: with {value}
  ^sizes$: in {value}
places:  # for an area with this pattern
  ^(inside|outside|indoors?|outdoors?|upstairs|downstairs|online|downtown|uptown)$: "{}"
  ^(terrace|patio|balcony|rooftop)$: on the {}
  ^window$: by the {}
  ^(bar|counter)$: at the {}
  ^(north|south|east|west|centre|center|garden|courtyard)$: in the {}
labelled: "{label} {value}"
described: "{value} {label}"  # for a plain word, as in "double bed"
rate: "{value} {rate}"
has: {"yes": "with {label}", "no": "no {label}"}
is: {"yes": "{label}", "no": "not {label}"}
whether: "{label}: {value}"
negations: {"^with ": "without ", "^": "not "}
relations: {"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "at least {}"}
relations_in_time: {"<": "before {}", "<=": "no later than {}", ">": "after {}", ">=": "no earlier than {}"}
between: between {low} and {high}
day_parts: {05:00-12:00: in the morning, 12:00-17:00: in the afternoon, 17:00-23:59: in the evening, 19:00-23:59: at night}
quoted: “{}”
contains: “{value}” in the {label}
contains_no: no “{value}” in the {label}
ends: {low: lowest, high: highest}
best: one with the {most} {label}
reading: the {label}
reading_end: the {most} {label}

# Rows
one: one
that_one: that one
the: the {}
no_name: one with no name
unnamed: the {noun} {fact}
with: with {}
in: in {}
place: number {place}, {row}
more: more
count_more: "{} more"
anything: what you need

# What was heard, as one noun phrase
something: something {}
qualified: "{adjectives} {noun}"
party: for {}
no_nouns: [name, title]
booked_as: {restaurant: table, hotel: room}  # when only details were given
links: {price: "costing {}", duration: "lasting {}"}
unlike: that is {}

# The first question about a slot whose topic has none
questions:
  few: "Which {label}: {values}?"
  unlabelled: Would you like {values}?
  unlabelled_many: Which would you like? There is {values}, among others.
  one_of: Which {label} would you like?
  number: What {label} did you have in mind?
  date: Which day for the {label}?
  time: What time for the {label}?
  has: With {label} or without, or don't you mind?
  is: Should it be {label}, or don't you mind?
  detail_has: Would you like {label}?
  detail_is: Should it be {label}?
  detail_numbers: How many {label}?
  detail_texts: Any {label}?
column_questions:
  check-in: Which day will you arrive?
  check-out: Which day will you leave?
  sleeps: How many should it sleep?
  capacity: How many should it hold?

# What a user who is stuck could say
examples:
  number: ["2"]
  date: [tomorrow, next Friday]
  time: ["7:30pm"]
  yes/no: ["yes", "no"]
  offer: ["yes", another one, show me a few]
  list: [the first one, start over]
  browse: show me a few
  detail: cancel
  find: I don't know
  book: I don't mind
needed:
  text: an answer
  number: a number
  whole: a whole number
  date: one day from today on, such as 24 December
  past: one day, with its year
  time: one time, such as 7:30pm
  yes/no: a yes or a no
  name: a name, in letters
  email: a whole address, such as jo@example.com
  phone: a full number with its area code
