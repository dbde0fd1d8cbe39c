# Invented restaurants in an invented town.
format: 1
tasks:
  - name: restaurants
    table: table.csv
    name_column: name
    noun: restaurant
    order: {slot: rating, first: high}
    slots:
      name: {type: text, care: 0.08, ask: "Do you have a restaurant in mind?"}
      cuisine: {type: text, aliases: [food], care: 0.85, ask: "What kind of food would you like?"}
      area: {type: text, care: 0.7, ask: "In which area?", synonyms: {Harbour: [harbor]}}
      price: {type: number, unit: $, care: 0.45, ask: "What is the most you would pay for each person?"}
      rating: {type: number, care: 0.25, ask: "What is the lowest rating you would accept?"}
      features: {type: list, care: 0.35, ask: "Do you need anything special, such as outdoor seating?"}
      parking: {type: yes/no, care: 0.2, ask: "With parking or without, or don't you mind?"}
      address: {type: text, use: show}
      phone: {type: text, use: show}
    details:
      people: {type: number, whole: true, min: 1, max: 12, ask: "For how many people?"}
      time: {type: time, ask: "At what time?"}
