# Showings of invented films in invented towns.
format: 1
tasks:
  - name: movies
    table: table.csv
    name_column: movie
    noun: film
    slots:
      movie: {type: text, aliases: [film], care: 0.65, ask: "Which film would you like to see?"}
      genre: {type: text, care: 0.25, ask: "What kind of film do you like?", synonyms: {science fiction: [sci-fi]}}
      town: {type: text, aliases: [city], care: 0.8, ask: "In which town?"}
      theater: {type: text, aliases: [cinema], care: 0.25, ask: "At which theater?"}
      day: {type: text, care: 0.75, ask: "On which day?"}
      time: {type: time, care: 0.5, ask: "At what time?"}
      screen: {type: text, care: 0.15, ask: "2D, 3D or giant screen?"}
      price: {type: number, unit: $, care: 0.1, ask: "What is the most you would pay for a ticket?"}
      certificate: {type: text, use: show}
      length: {type: number, unit: min, use: show}
    details:
      tickets: {type: number, whole: true, min: 1, max: 12, ask: "How many tickets?"}
