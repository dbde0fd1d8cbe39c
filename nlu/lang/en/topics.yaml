# What English speakers say about common kinds of column. A column takes the first topic that fits its type and
# has one of its words. Lists are separated by commas.
#
#   types      the column types that it fits        columns   words in a column's name
#   nouns      what users call it                   units     what follows a number
#   low, high  adjectives, as plain/more/most       bare      what a bare number means, if not "exactly"
#   words      phrases that stand for a value       samples   typical values, or the range of typical numbers
#   ask, say   how the bot asks for it and states it   questions  phrases that ask for it without naming it
email:
  types: text
  columns: email, e mail
  nouns: email, email address, mail
  ask: What is your email address?
  samples: jo@example.com, sam.lee@example.org, a_patel7@example.net, info@example.com
phone:
  types: text, number
  columns: phone, telephone, tel, mobile
  nouns: phone, phone number, telephone, telephone number, number, contact number, contact details, call
  ask: What is your phone number?
  samples: 555-0142, 020 7946 0321, 202-555-0178, +44 7700 900123, 07700900456
postcode:
  types: text, number
  columns: postcode, zip, zipcode, postal, pincode, post code
  nouns: postcode, post code, postal code, zip, zip code
  samples: EH1 2NG, 90210, 30305, M4 5BD, 10115, ls61an
link:
  types: text
  columns: url, link, website
  nouns: link, website, url, web page, site
  say: "{value}"
  samples: https://example.com/a, https://example.org/b
address:
  types: text, list
  columns: address, street
  nouns: address, street address, street, location, where, whereabouts, located, directions
  say: at {value}
  samples: 12 High Street, 480 Elm Avenue, 7 Dock Road, 91 Chapel Lane
description:
  types: text
  columns: description, summary, about, overview, notes, synopsis
  nouns: description, summary, details
  samples: a quiet classic, new this season, a local favourite
guest:
  types: text
  columns: name, guest, customer, surname
  nouns: name
  ask: What name shall I put it under?
  say: under the name {value}
  samples: Jo Smith, Priya, Ahmed Khan, Maria Garcia, Tom, Li Wei, O'Brien, Anna Kowalska, Mr Okafor, Dr Jane Hill,
    Will, Grace Park, Sam, Jean-Luc Moreau, Rose Baker, Yuki Tanaka, Bob, Mark Young, Chloe, Ivan Petrov
leaving:
  types: time
  columns: departure, depart, departs, leave, leaves, leaving, pickup
  nouns: departure, departure time, leave, leaving, left, depart, time
  low: early/earlier/earliest, soon/sooner/soonest
  high: late/later/latest
  ask: When would you like to leave?
  say: leaving {at} {value}
  questions: when does it go, when is it, set off
arriving:
  types: time
  columns: arrival, arrive, arrives, arriving
  nouns: arrival, arrival time, arrive, get there, get in, be there, land
  low: early/earlier/earliest
  high: late/later/latest
  ask: When would you like to arrive?
  say: arriving {at} {value}
duration:
  types: number, text
  columns: duration, length, runtime, running time, minutes, travel time, prep time, cook time
  nouns: duration, length, running time, runtime, travel time, how long, last, take
  units: minutes, min, mins
  low: short/shorter/shortest, quick/quicker/quickest, fast/faster/fastest
  high: long/longer/longest
  bare: <=
  ask: How long may it be, at most?
  say: "{value}"
  samples: 20, 200
time:
  types: time, text
  columns: time, showtime, start, starts, hour
  nouns: time, start time, start, when, showing
  low: early/earlier/earliest, soon/sooner/soonest
  high: late/later/latest
  ask: What time?
  say: "{at} {value}"
  samples: 7pm, 9:30 pm, 11am, 18:45, noon
date:
  types: date, text
  columns: date, day, weekday, check in
  nouns: date, day, when
  low: early/earlier/earliest, soon/sooner/soonest, old/older/oldest
  high: late/later/latest, new/newer/newest, recent
  ask: Which day?
  say: "{on} {value}"
  questions: come out, came out, what year, which year, when was it, how old is it, when is it
  samples: Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday
origin:
  types: text
  columns: origin, from, departure, departing
  nouns: origin, departure, starting point, leave, depart
  ask: Where are you leaving from?
  say: from {value}
  samples: &cities Paris, New York, Leeds, Lisbon, San Diego, Osaka, Berlin, Cape Town, Denver, Glasgow, Madrid,
    Toronto, Mumbai, Oslo, Buenos Aires, Nairobi, Austin, Vienna, Hong Kong, Bath, Reading, Nice, Perth, Salt Lake City,
    Milan, Dublin, Tulsa, St Louis, Porto, Krakow, Auckland, Boise, York, Santa Fe, Lyon, Bergen, Quito, Omaha
destination:
  types: text
  columns: destination, to, arrival, dest
  nouns: destination, arrive
  ask: Where are you going?
  say: to {value}
  samples: *cities
price:
  types: number, text
  columns: price, cost, fare, fee, rent, rate, salary, premium
  nouns: price, cost, budget, price range, price point, pricing, how much, pay, spend, fare, fee, money, charge
  low: cheap/cheaper/cheapest, inexpensive, affordable, economical
  high: expensive, pricey/pricier/priciest, costly, dear/dearer/dearest
  bare: <=
  ask: What's your budget?
  say: "{value}"
  questions: how much is, how much for, how much will, how much would, how much does it cost, is it expensive, is it cheap
  samples: 8, 900
stars:
  types: number
  columns: stars, star
  nouns: stars, star rating, rating, rated
  units: stars, star
  low: bad/worse/worst
  high: good/better/best, top
  bare: ">="
  ask: How many stars should it have?
  say: "{value} {unit}"
  questions: &good any good, how good, is it good, worth it, well liked, people think, people say
  samples: 1, 5
rating:
  types: number
  columns: rating, score, rated, reviews
  nouns: rating, rated, score, reviews, reviewed, stars
  units: stars, star
  low: bad/worse/worst, poor/poorer/poorest
  high: good/better/best, top, great, excellent
  bare: ">="
  ask: What is the lowest rating you would accept?
  say: rated {value}
  questions: *good
  samples: 1.5, 5.0
capacity:
  types: number
  columns: capacity, sleeps, accommodates, berths, occupancy, max guests, maximum guests, max people, max persons
  nouns: capacity, people, party, group, guests, sleep, fit, hold
  units: people, person, persons, guests, adults, of us, pax
  low: small/smaller/smallest
  high: big/bigger/biggest, large/larger/largest
  bare: ">="
  ask: For how many people?
  say: for {value} {unit}
  samples: 1, 10
people:
  types: number
  columns: people, guests, party, persons, tickets, passengers, adults, travellers, travelers, covers, diners
  nouns: people, party, party size, number of people, group, guests, headcount
  units: people, person, persons, guests, adults, tickets, ticket, seats, seat, of us, passengers, pax
  words: {1: "just me, only me, myself, on my own, alone, solo", 2: "a couple, a pair, both of us, me and my wife,
    me and my husband, me and my partner, me and a friend, my wife and i, my husband and i, my partner and i"}
  ask: For how many people?
  say: for {value} {unit}
  samples: 1, 10
nights:
  types: number
  columns: nights, stay, days
  nouns: stay, length of stay, nights
  units: nights, night, days, day
  words: {7: "a week"}
  ask: For how many {label}?
  say: for {value} {unit}
  samples: 1, 9
year:
  types: number
  columns: year, built, vintage, released, published
  nouns: year, model year, age, how old, made, built, released
  low: old/older/oldest, early/earlier/earliest
  high: new/newer/newest, recent, late/later/latest, modern
  ask: From which year?
  say: "{from} {value}"
  questions: come out, came out, when was it, how old is it
  samples: 1970, 2026
age:
  types: number
  columns: age
  nouns: age, how old
  units: years, years old, year old
  low: young/younger/youngest, new/newer/newest
  high: old/older/oldest
  samples: 1, 18
stops:
  types: number
  columns: stops, changes, transfers, layovers, connections
  nouns: stops, layovers, changes, connections
  units: stops, stop, layover, layovers, changes
  words: {0: "direct, nonstop, no stops, no layovers, no changes"}
  ask: How many stops would you accept?
  say: "{value} {unit}"
  samples: 0, 3
economy:
  types: number
  columns: mpg, economy, efficiency
  nouns: fuel economy, economy, efficiency, fuel efficiency, mileage, mpg
  high: efficient, economical, fuel efficient
  bare: ">="
  samples: 12, 60
odometer:
  types: number
  columns: odometer, driven, mileage
  nouns: mileage, odometer, distance driven, driven, on the clock, miles, kilometres, kilometers, km, kms
  units: km, kms, kilometres, kilometers, miles
  bare: <=
  samples: 5000, 190000
distance:
  types: number
  columns: distance, km, miles
  nouns: distance, how far, away
  units: km, miles, kilometres
  low: near/nearer/nearest, close/closer/closest, short/shorter/shortest
  high: far/farther/farthest, long/longer/longest
  bare: <=
  samples: 1, 40
power:
  types: number
  columns: power, horsepower, hp, bhp, watts
  nouns: power, horsepower
  units: hp, bhp, horsepower
  low: weak/weaker/weakest
  high: powerful, strong/stronger/strongest, fast/faster/fastest
  bare: ">="
  samples: 60, 400
weight:
  types: number
  columns: weight, mass
  nouns: weight, weigh, how heavy
  units: kg, kilos
  low: light/lighter/lightest
  high: heavy/heavier/heaviest
  bare: <=
  samples: 1, 60
count:
  types: number
  columns: bedrooms, beds, bathrooms, rooms, seats, doors, pages, players, floors, quantity
  low: small/smaller/smallest
  high: big/bigger/biggest, large/larger/largest
  ask: How many {label}?
  say: "{value} {unit}"
  samples: 1, 8
size:
  types: number, text
  columns: size, sqft, sqm, storage, memory, volume, height, width, engine
  nouns: size, how big
  low: small/smaller/smallest, compact
  high: big/bigger/biggest, large/larger/largest, spacious
  samples: 10, 2000
venue:
  types: text
  columns: theater, theatre, cinema, venue, store, shop, branch, clinic, campus, studio, hall
  nouns: venue, where
  say: at {value}
  samples: Grand Plaza 12, The Roxy, Lakeside Mall, Corn Exchange, Union Hall, Star Screens 8, Kings Arcade, The Forum
city:
  types: text
  columns: city, town
  nouns: city, town, location, where, area
  ask: In which {label}?
  say: in {value}
  samples: *cities
region:
  types: text
  columns: state, country, county, province, region
  nouns: region, where
  ask: In which {label}?
  say: in {value}
  samples: Texas, Ohio, Bavaria, Ontario, Kent, Spain, New Mexico, Peru, Queensland, Tuscany, Norway, Oregon, Japan, Wales
place:
  types: text
  columns: area, location, neighbourhood, neighborhood, district, locality, zone, suburb, borough, quarter
  nouns: area, location, part of town, side of town, part of the city, neighbourhood, neighborhood, district, where,
    whereabouts, located, side, part, area of town
  ask: Which area?
  say: in {value}
  samples: north, south, east, west, downtown, uptown, Old Port, Soho, the suburbs, Little Italy, Docklands, midtown,
    Bay Ridge, city centre, Green Park, the waterfront, Chinatown, Upper Town, northeast, Elm Hill, the airport
cuisine:
  types: text, list
  columns: cuisine, cuisines, food
  nouns: food, cuisine, type of food, kind of food, food type, cooking, dishes, serve, eat, fare
  ask: What kind of food would you like?
  say: "{value}"
  samples: Italian, Thai, Mexican, Ethiopian, Greek, Nepalese, Cuban, Moroccan, Brazilian, vegan, Persian, Russian,
    Filipino, Cajun, Irish, Hungarian, Malaysian, Jamaican, Swiss, barbecue, fusion, Middle Eastern, soul, South Asian,
    Tex Mex, French, Chinese, kosher, halal, Argentinian, Dutch, Burmese, street, home style, Nordic, West African, organic,
    Pakistani, Egyptian, Colombian, Ukrainian, Tibetan, Hawaiian, Sri Lankan, Syrian, Czech, Finnish, Kenyan, Chilean,
    Taiwanese, Armenian, Bavarian, Sicilian, Creole, steak, burger, sushi, tapas, brunch, comfort, fast, New Zealand
dish:
  types: text, list
  columns: dish, dishes, menu, speciality, specialty, ingredients, ingredient
  nouns: dish, speciality, menu, known for
  say: known for {value}
  questions: famous for, should i order, should i try, is good there
  samples: ramen, tacos, fish and chips, lasagne, dumplings, pancakes, lamb curry, falafel, oysters, apple pie, fried rice
genre:
  types: text, list
  columns: genre, genres, style
  nouns: genre, kind, type, sort, style
  say: "{value}"
  samples: comedy, horror, jazz, fantasy, western, mystery, science fiction, folk, biography, romance, hip hop, crime, war,
    musical, thriller, poetry, adventure, classical
brand:
  types: text
  columns: brand, make, manufacturer, airline, carrier, company, operator, publisher, distributor, chain, maker
  nouns: brand, make, manufacturer, company, maker
  say: "{value}"
  samples: Volvo, Sony, Lenovo, Acme, Kia, Bosch, Qantas, Nike, Canon, Peugeot, Air Nova, Yamaha, Blue Line, Philips, Subaru
creator:
  types: text, list
  columns: director, author, artist, writer, composer, designer, instructor, teacher, tutor, doctor, host, chef
  nouns: who, directed, written, wrote, made, teaches, taught
  questions: who teaches, who is teaching, who directed, who wrote, who runs, who leads
  ask: Is there a particular {label} you would like?
  say: by {value}
  samples: &people Ana Silva, John Carter, Mei Lin, Omar Haddad, Kate Bell, Luis Ortega, Nora Quinn, Raj Mehta, Eva Novak
cast:
  types: text, list
  columns: actor, actress, actors, cast, starring
  nouns: actor, cast, star, who
  ask: Is there anyone you would like to see in it?
  say: with {value}
  samples: *people
colour:
  types: text, list
  columns: colour, color, colours, colors
  nouns: colour, color, shade
  say: "{value}"
  samples: red, blue, black, white, silver, dark green, yellow, grey, pink, navy, orange, beige, purple, brown
language:
  types: text, list
  columns: language, languages
  nouns: language
  say: in {value}
  samples: English, Spanish, Hindi, Mandarin, German, Arabic, Swahili
feature:
  types: list, text
  columns: feature, features, amenities, amenity, facilities, options, extras, tags, services, equipment
  nouns: features, amenities, facilities, extras
  ask: Is there anything it must have?
  say: with {value}
  samples: swimming pool, gym, air conditioning, garden, balcony, sea view, breakfast, sunroof, bluetooth, play area,
    live music, wifi, parking, wheelchair access, subtitles, dishwasher, sauna, warranty, roof terrace, room service,
    leather seats, delivery, fireplace, dress code, lift, bar, backlit keyboard, gluten free options, hot tub, tow bar,
    pets, smoking, private room, high chairs, spa, laundry, touch screen, late checkout, happy hour, valet
kind:
  types: text, list
  columns: type, kind, category, class, format, level, condition, material, breed, fuel, transmission
  nouns: type, kind, sort
  say: "{value}"
  samples: apartment, cottage, hostel, convertible, hatchback, minivan, electric, beginner, advanced, deluxe, hardback,
    vintage, leather, wooden, waterproof, wireless, boutique, romantic, quiet, family friendly, first class, refurbished,
    pickup truck, spaniel, outdoor, cosy, dog friendly, portable, organic, furnished, sporty, casual, villa, coupe, 4x4
# These two go by the first word of a number column's name.
maximum:
  columns: max, maximum
  low: small/smaller/smallest
  high: big/bigger/biggest, large/larger/largest, long/longer/longest
  bare: ">="
minimum:
  columns: min, minimum
  bare: <=
