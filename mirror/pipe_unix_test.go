//go:build unix

package mirror

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestRecordIsReadFromAPipe(t *testing.T) {
	bundles, err := filepath.Glob("testdata/*.tar")
	if err != nil || len(bundles) == 0 {
		t.Fatalf("found %v: %v", bundles, err)
	}
	file, err := os.Open(bundles[0])
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	go func() {
		_, _ = io.Copy(in, file) // the reader wants only the head
		_ = in.Close()
	}()

	piped, err := ReadRecord(fmt.Sprintf("/dev/fd/%d", out.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	plain, err := ReadRecord(bundles[0])
	if err != nil || piped.ID() != plain.ID() {
		t.Errorf("got %+v, want %+v: %v", piped, plain, err)
	}
}
