# Invented films by invented people, with gaps, for users who half remember one.
format: 1
tasks:
  - name: films
    table: table.csv
    name_column: title
    noun: film
    lookup: soft
    ending: ranking
    slots:
      title: {type: text}
      director: {type: text, care: 0.35, ask: "Who directed it?"}
      cast: {type: list, aliases: [actor], care: 0.6, ask: "Who was in it?"}
      genre: {type: text, care: 0.8, ask: "What kind of film was it?", synonyms: {science fiction: [sci-fi]}}
      year: {type: number, care: 0.7, ask: "Roughly when did it come out?"}
      country: {type: text, care: 0.6, ask: "Which country was it from?", synonyms: {USA: [American], UK: [British]}}
      rating: {type: number, care: 0.2, ask: "Roughly what was its rating, out of 10?"}
      length: {type: number, unit: min, care: 0.3, ask: "About how long was it?"}
