/** The closed classes of English. They are indexed like any word, but a query uses them only if it has no others. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those each every either neither some any all both few more most other such own same no
  i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
  it its itself they them their theirs themselves anyone anything someone something
  what which who whom whose when where why how whether
  am is are was were be been being have has had having do does did doing
  can cannot could may might must shall should will would ought
  isnt arent wasnt werent hasnt havent hadnt dont doesnt didnt cant couldnt shouldnt wont wouldnt
  about above after against among at before below between by down during for from in into of off on onto out over
  through to under until up upon with within without
  and but or nor if because as while than so then though although
  again also further here there just not once only too very`.split(/\s+/),
);
