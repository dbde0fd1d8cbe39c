# Invented flights and hotels, in invented towns.
format: 1
tasks:
  - name: flight
    table: flights.csv
    name_column: airline
    noun: flight
    optional: true
    total: [fare, passengers]
    expires: never  # the timetable is invented, so it does not go out of date
    order: {slot: fare, first: low}
    slots:
      airline: {type: text, care: 0.25, ask: "Do you have an airline in mind?"}
      origin: {type: text, care: 0.98, ask: "Where are you flying from?"}
      destination: {type: text, care: 0.95}
      date: {type: date, label: flight date, care: 0.9, ask: "On which day would you like to fly?"}
      time: {type: time, label: departure time, care: 0.3, ask: "At what time would you like to leave?"}
      stops: {type: number, care: 0.25, ask: "How many stops would you accept?"}
      fare: {type: number, unit: $, care: 0.35, ask: "What is the most you would pay for a seat?"}
      flight_number: {type: text, use: show}
    details:
      passengers: {type: number, whole: true, min: 1, max: 8}
  - name: hotel
    table: hotels.csv
    name_column: hotel
    noun: hotel
    optional: true
    total: [rate, nights]
    order: {slot: stars, first: high}
    slots:
      hotel: {type: text, care: 0.06, ask: "Do you have a hotel in mind?"}
      city: {type: text}
      stars: {type: number, care: 0.6, ask: "How many stars should the hotel have, at least?"}
      rate: {type: number, unit: $, label: price per night, care: 0.5, ask: "What is the most you would pay for a night?"}
      amenities: {type: list, care: 0.45, ask: "Does the hotel need anything special, such as a pool?"}
      address: {type: text, use: show}
    details:
      guests: {type: number, whole: true, min: 1, max: 8}
      check_in: {type: date, label: check-in date, ask: "On which day will you check in?"}
      nights: {type: number, whole: true, min: 1, max: 30}
links:
  - hotel.city = flight.destination
  - hotel.guests = flight.passengers
  - hotel.check_in >= flight.date
