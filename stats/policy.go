package stats

// A Policy says how far a reader relies on what a file says about its values.
type Policy uint8

const (
	// TrustProven uses each kind of statistic only where the file's writer is
	// known to get it right.
	TrustProven Policy = iota
	// TrustNone uses no statistics.
	TrustNone
	// TrustAll uses all that are well formed, whoever wrote them. A writer's
	// fault can then change an answer.
	TrustAll
)
