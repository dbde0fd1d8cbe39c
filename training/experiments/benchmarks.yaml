# A released benchmark never changes. If a change to the simulator or to a table alters its fingerprint,
# give it the next version's name along with the new fingerprint, and say so in the changelog.
movies-v1:
  domain: movies
  fingerprint: "400218a813f2a27f"
  noise: [0, 0.15, 0.3, 0.45]
  dialogues: 10000
  simulator: &users-v1
    traits:
      patience: [12, 30]
      irritation: [0, 2]
      volunteering: [0.1, 0.75]
      overlooking: [0, 0.3]
      explaining: [0.6, 1]
      fickleness: [0, 0.2]
      relaxing: [0, 0.8]
      browsing: [0, 0.2]
      noise: [0, 0.45]
      substitution: [0.3333333333333333, 1]
      stickiness: [0, 0.3]
      intent_noise: [0, 0.15]
      confidence: [0.55, 0.8]
      confidence_gap: [0.05, 0.4]
    unscored: 0.25
    refusal: 0.03
    turn_limit: 30
    success_reward: 20
    wrong_booking_reward: -30
    failure_reward: -10
    turn_reward: -1

restaurants-v1:
  domain: restaurants
  fingerprint: "dc9adf21ad53b6f0"
  noise: [0, 0.15, 0.3, 0.45]
  dialogues: 10000
  simulator: *users-v1
