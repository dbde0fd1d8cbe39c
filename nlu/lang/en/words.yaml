# Small closed classes of words that the parser and the ontology need. The tagger learns all else.
function: a, an, and, are, as, at, be, by, for, from, i, in, is, it, me, my, of, on, or, that, the, this, to, with, 's
or: or, /, either
and: and, also, plus
also: also, too, well, plus, add
first: first, before
neither: neither, none
titles: mr, mrs, ms, miss, mx, dr, prof, sir, rev
not: not, n't
"@": at
".": dot
# A slot's label is compared with these by meaning, to tell which of two days, times or names follows the other.
date starts: check in, start date, pick up date, departure date, outbound, from, first day
date ends: check out, end date, drop off date, return date, inbound, until, last day
time starts: start time, pick up time, departure time, from, opens
time ends: end time, drop off time, arrival time, until, closes, return time
name starts: first name, given name, forename
name ends: last name, surname, family name
# Words in a column's name that say nothing of what it holds.
empty: has, number, num, no, per, allowed, available, included, name
# Said of any row, even if only some rows are that.
rows: restaurant, hotel, movie, film, car, flight, train
weekdays: monday, tuesday, wednesday, thursday, friday, saturday, sunday
week parts: weekday, weekend
# A count of these is also said with the word after the colon.
sized: seats:seater, bedrooms:bed, bathrooms:bath, beds:bedroom
# The endings by which a yes/no column's name is an adjective.
adjective endings: ed, ble, ly, an, al, ic, ive, proof, free, less
opposites: un{}, non {}
# In the names of places, each is the same word as the one after the colon.
abbreviations: rd:road, st:street, ave:avenue, ln:lane, blvd:boulevard, hwy:highway, mt:mount, stn:station
