# The worked examples that begin every request. They are few and short, because each new token attends to them.
- sentences:
    - Although the bridge was completed in 1962, it may have to be demolished unless funding is secured for repairs.
    - Residents, many of whom commute to Leeds, are up in arms about the proposal, fearing that it would have a devastating impact on businesses, schools and the elderly.
    - Greater investment in maintenance could contribute to preventing similar situations, they argue.
  words: {demolished: C1, funding: B2, secured: C1, Residents: B2, commute: B2, up in arms: C2, proposal: B2, devastating: C1, investment: B2, maintenance: B2, preventing: B1}
  answers:
    A1:
      - People made the bridge in 1962. Now it needs work, and the work needs money. With no money, maybe they must take it down.
      - People who live there are very angry about this plan. Many of them go to work in Leeds. They think it will be very bad for shops, schools and old people.
      - They say we can use more money to look after bridges. Maybe then this will not happen again.
    A2:
      - The bridge was built in 1962. Now it needs money for repairs. If there is no money, they may have to pull it down.
      - People who live there are very angry about the plan. Many of them go to Leeds for work. They are afraid it will be very bad for businesses, schools and old people.
      - They say we should spend more money to look after bridges. This could help to stop problems like this.
    B1:
      - The bridge was completed in 1962. But it may have to be pulled down if no money is found for repairs.
      - Local people are very angry about the plan. Many of them travel to Leeds for work. They fear it would be terrible for businesses, schools and old people.
      - They argue that spending more on regular care could help to prevent similar situations.
    B2:
      - Although the bridge was completed in 1962, it may have to be pulled down unless funding is found for repairs.
      - Residents, many of whom commute to Leeds, are furious about the proposal. They fear that it would seriously harm businesses, schools and the elderly.
      - They argue that greater investment in maintenance could help to prevent similar situations.
- sentences:
    - Nurses who worked irregular shifts tended to report poorer concentration, which the researchers attribute to a lack of sleep.
  words: {irregular: B2, shifts: B2, tended: B2, concentration: B2, attribute: C1, lack: B1}
  answers:
    A1:
      - Some nurses worked at different times each week. They often said it was hard to think well. The scientists think this is because they did not sleep enough.
    A2:
      - Some nurses worked at different times each week. They often said it was harder to think clearly. The scientists think this is because they did not sleep enough.
    B1:
      - Nurses whose working hours kept changing often said they found it harder to concentrate. The researchers think this is because of a lack of sleep.
    B2:
      - Nurses who worked irregular shifts tended to report poorer concentration. The researchers believe that this is due to a lack of sleep.
