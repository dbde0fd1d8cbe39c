# For flights.csv and hotels.csv in the data folder's sgd-travel.
format: 1
currency: USD
tasks:
  - name: flight
    table: flights.csv
    name_column: airlines
    noun: flight
    order: {slot: price, first: low}
    slots:
      airlines: {type: text, label: airline, care: 0.3}
      origin_city: {type: text, care: 0.98}
      destination_city: {type: text, care: 0.95}
      departure_date: {type: date, care: 0.9}
      outbound_departure_time: {type: time, label: departure time, care: 0.25}
      outbound_arrival_time: {type: time, label: arrival time, use: show}
      number_stops: {type: number, label: stops, care: 0.25}
      seating_class: {type: text, care: 0.2}
      price: {type: number, label: fare, care: 0.35}
    details:
      passengers: {type: number, whole: true, min: 1, max: 8}
  - name: hotel
    table: hotels.csv
    name_column: hotel_name
    noun: hotel
    slots:
      hotel_name: {type: text, care: 0.06}
      city: {type: text}
      star_rating: {type: number, care: 0.6}
      price_per_night: {type: number, care: 0.5}
      smoking_allowed: {type: yes/no, care: 0.25}
      street_address: {type: text, use: show}
    details:
      guests: {type: number, whole: true, min: 1, max: 8}
      check_in: {type: date, label: check-in date}
      nights: {type: number, whole: true, min: 1, max: 30}
links:
  - hotel.city = flight.destination_city
  - hotel.guests = flight.passengers
  - hotel.check_in >= flight.departure_date
