package cache

import (
	"os"
	"testing"
	"time"
)

func TestPruneKeepsWhatIsInUse(t *testing.T) {
	root := Dir(t.TempDir())
	blobs := root.Sub("blobs")
	long := time.Now().Add(-2 * keptFor)
	for _, name := range []string{"used", "unused"} {
		blobs.Write(name, []byte(name))
		if err := os.Chtimes(blobs.Path(name), long, long); err != nil {
			t.Fatal(err)
		}
	}
	blobs.Read("used")
	root.Prune()
	if used, unused := blobs.Read("used"), blobs.Read("unused"); string(used) != "used" || unused != nil {
		t.Errorf("got %q and %q, want only the first", used, unused)
	}
}

func TestTheZeroDirKeepsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	var none Dir
	none.Sub("blobs").Write("name", []byte("text"))
	none.Prune()
	if written, _ := os.ReadDir("."); len(written) > 0 || none.Use("name") {
		t.Errorf("it has written %v", written)
	}
}
