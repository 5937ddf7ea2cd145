package registry

import (
	"encoding/json"
	"os"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/safefile"
)

// journaledSize is the least that is worth taking up in a later run.
const journaledSize = 4 << 20

// journal tells a later run where an upload goes on. Its lock keeps two runs from writing to one session.
// A nil journal keeps nothing.
type journal struct{ file *os.File }

// position is what a journal holds.
type position struct {
	Location string `json:"location"`
	Offset   int64  `json:"offset"`
	MinChunk int64  `json:"minChunk"`
}

// openJournal returns nil for a small blob, or if the cache cannot be written, or if another run has that upload.
func (r Repository) openJournal(blob Upload) *journal {
	folder := r.client.opts.Journals
	if blob.Size < journaledSize || !folder.Make() {
		return nil
	}
	key := digest.FromString(r.String() + "@" + blob.Digest.String())
	file, err := safefile.OpenLocked(folder.Path(key.Encoded()), 0o600)
	if err != nil {
		return nil
	}
	return &journal{file}
}

// read returns the session that an earlier run has left, if any, and what the registry had confirmed of it.
func (j *journal) read() (session *Session, offset int64) {
	var left position
	if j == nil || json.NewDecoder(j.file).Decode(&left) != nil || left.Location == "" {
		return nil, 0
	}
	return &Session{location: left.Location, minChunk: left.MinChunk}, left.Offset
}

// write need not truncate the file, since read stops at the end of the first value.
func (j *journal) write(session *Session, offset int64) {
	if j == nil {
		return
	}
	data, _ := json.Marshal(position{Location: session.location, Offset: offset, MinChunk: session.minChunk})
	_, _ = j.file.WriteAt(data, 0) // without it, the next run starts the blob again
}

func (j *journal) close(isResumable bool) {
	switch {
	case j == nil:
	case isResumable:
		_ = j.file.Close()
	default:
		safefile.RemoveLocked(j.file)
	}
}
