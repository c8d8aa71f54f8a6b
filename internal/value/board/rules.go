package board

// These are the rules for rare cases. The manual has the common ones, and the model in
// internal/test/boardtest checks both.
//
// One rule decides every answer: a period equals its accepted events and corrections, ranked
// from scratch, and a window or a range equals the merge of its periods.
//
// # Definitions
//
//   - A day starts when the wall clock first reaches or passes DAYSTART, which shifts longer
//     periods too, but not hours. A change of UTC offset starts a new hour, so an hour may last
//     30 minutes. A repeated hour with no offset means the first.
//   - A cycle's periods lie both before and after its FROM date.
//   - A window retains the periods that it needs, whatever KEEP says.
//   - A span, cycle or dimension cannot have a name that reads as another view. So only a board
//     without PERIOD quarter can have a span called quarter.
//   - RANK.ALTER works clause by clause. To start a view afresh takes one that drops it, and
//     another that adds it. A forgotten ID stays forgotten.
//   - A new period, span or all is filled from the retained periods of one unit, none of which
//     straddles a bound of it that has passed. Of such units, the one that reaches back furthest
//     is taken, or the longest if several cover it. That also fills groups, and the periods that
//     a larger KEEP or a new window brings back.
//
// # Events and ties
//
//   - An ID is checked before anything but syntax, is remembered only if the event was accepted,
//     and survives RANK.REM. An AT up to five minutes ahead counts as now.
//   - A period adds its values in the order of arrival, and a fold adds its periods from the
//     oldest. Nothing is subtracted, so fractions do not drift.
//   - Where periods are merged, 2^53 limits a member's scores added without their signs. A write,
//     a range or a RANK.ALTER that would pass that is refused.
//   - In MODE latest, of two events with the same time the later to arrive wins.
//   - Times that the server assigns strictly increase, and follow any AT of that millisecond.
//     What is still tied falls in Redis's order. Trending scores that differ by less than a read
//     shows, about 13 digits, are ordered by that difference.
//   - With TIES tiebreak, "best" compares score and tiebreak as a pair. An event that only equals
//     a record replaces its detail only if it wins the tie.
//   - On the board's name, ZADD in MODE best may have GT, or LT with ORDER asc. ZINCRBY answers
//     null if the member is not in the first view afterwards.
//
// # Votes
//
//   - A vote is an event of VOTEWEIGHT. Taking it back is an event of minus that, at the vote's
//     own time, and only where it still counts. It no longer counts where the member's score has
//     been set or removed. In a view that was added later, it counts only if that was filled from
//     a period in which it did.
//   - While a final period that kept a vote is retained, voting again restores the old vote at its
//     old time.
//   - Times are compared in whole milliseconds. A vote with no AT, or one that is ahead, is the
//     latest. An outdated vote's ID is still remembered.
//   - An OFF survives RANK.REM, and is never refused for its age. An ON that nothing takes is.
//   - A vote follows RANK.MOVE. Setting or removing a score in a group ends the member's votes
//     there alone. A vote that is cast again counts in the groups that it then names.
//
// # Corrections and groups
//
//   - RANK.SET reaches a span that is yet to open, and passes over banned members. A new member
//     gets the present time, or the nearest millisecond inside a period that is not running, and
//     no tiebreak. With INORDER it stays ahead of any equal that has no tiebreak.
//   - With an order, RANK.REPLACE lets a member keep its tie time or tiebreak where that fits, and
//     otherwise puts it just behind the one before. TIES member ignores an order, and INORDER.
//   - A member can be in a group and not in its period. RANK.REM and RANK.REPLACE on the period
//     remove it too.
//   - A group's sum is exact, rounded once, and may pass 2^53. Equal sums fall in Redis's order.
//   - RANK.MOVE combines entries as a range combines periods, in the byte order of their groups.
//     Events that named no group stay in none. RANK.MERGE does likewise, with into first.
//   - Any name can be hidden, and stays so through RANK.REM.
//
// # Leagues
//
//   - A cohort is full once it has had COHORT members. A member that is removed from a running
//     one is placed anew by its next event.
//   - In the running period, a correction gives a cohort to a member that has none: in the order
//     of the arguments, or from the source's lowest. On a cohort's own key, it is refused if it
//     names a member that the cohort lacks.
//   - In a merge, into gets the division of from only if it is in division 1 and in no running
//     cohort. If it keeps its own, and gets a running cohort of another division, that period's
//     result does not move it.
//
// # Seals
//
//   - A range is sealed if all its periods are. Only RANK.FORGET, KEEP, and dropping its view or a
//     dimension change a sealed period.
//   - A new view that is filled from a sealed period leaves out those banned or hidden by then.
//   - Metadata and voters belong to the member, so RANK.REM and RANK.BAN still remove them. A member
//     that is merged away keeps its metadata for as long as a sealed period shows it.
//   - Windows, and ranges of several periods, break a placeholder's ties by its own name. The
//     numbers of placeholders rise, and may skip.
//
// # A wrong clock
//
//   - Undoing a jump brings back everything but what was removed by a command. That includes a board
//     whose own deadline it passed, unless its key was written to. It undoes a league's moves too.
//     A span keeps what it took, and is incomplete if it may have missed an event.
//   - A board that waits for a clock that was set back counts new events at its own time.
//   - After REWIND, periods that had been freed are empty and incomplete. A board stays ahead if
//     the merge could pass 2^53.
