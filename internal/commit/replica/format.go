package replica

// This is what a replica set adds to its members' files. docs/file-formats.md defines the types of
// fields.
//
// A member's log has other records, and its snapshot has one more section, which comes first.
// Numbers are varints.
//
//	Tag  Is                                  Fields
//	64   The node's identity, a record       Its ID; a set's ID; a flag for being a member of that,
//	                                         not merely reserved; the address that reserved it
//	65   Raft's state and entries, a record  Term, vote and commit index. Then for each entry its
//	                                         index, its term, a flag for a change of members, and a
//	                                         string of data. An entry replaces any from its index
//	                                         on.
//	66   The snapshot's section              The set's ID, the index and term of its last entry, a
//	                                         random number, the count of keys, and a membership
//
// A membership is the set's format, a flag for a set that is still forming, and a count of members.
// Each is an ID, an address, and 0 for a learner, 1 for a voter, or 2 and 3 for one that is
// replacing another and the one that it replaces.
//
// An entry's data is empty; or 1, the term that executed some records, and those as strings; or 2
// and a membership. For a change of members it is Raft's ConfChangeV2, with the resulting
// membership as its context.
//
// Each snapshot is followed in the log by the identity, Raft's state and any later entries, written
// again.
