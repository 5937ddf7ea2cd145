package record

// Upgrade is what a bundle does to one repository of images, to one chart or to one file, beside an earlier state.
type Upgrade struct {
	Repository string `json:"repository"`
	Change     string `json:"change"`
	// From are the versions that go, and To those that come. A tag that has moved is in both, with digests.
	From []string `json:"from,omitempty"`
	To   []string `json:"to,omitempty"`
	// Bytes are those that the bundle holds for it. What several share counts for the first.
	Bytes int64 `json:"bytes"`
}

// The values of Upgrade.Change.
const (
	Added     = "added"
	Removed   = "removed"
	Changed   = "changed"
	Unchanged = "unchanged"
)
