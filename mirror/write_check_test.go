package mirror_test

import (
	"errors"
	"testing"

	"github.com/airgap-tools/airgap/mirror"
)

func TestWriteRefusesToLoseAFile(t *testing.T) {
	tr := newTrip(t)
	for _, file := range []string{"b.tar.001", "b.tar.002", "lock", "key.pem"} {
		tr.put(file, []byte("kept"))
	}
	tr.put("b.tar", nil)
	key := tr.path("key.pem")
	for _, c := range []struct {
		opts mirror.WriteOptions
		want string
	}{
		{mirror.WriteOptions{Inputs: []string{tr.dir + "/./b.tar"}}, "b.tar is an input"},
		{mirror.WriteOptions{Files: []mirror.File{{Source: tr.path("b.tar.002")}}}, "b.tar.002 is an input"},
		{mirror.WriteOptions{Withheld: []string{tr.path("lock")}, LockFile: tr.path("lock")}, "lock is an input"},
		{mirror.WriteOptions{LockFile: tr.path("b.tar")}, "name the same file"},
		{mirror.WriteOptions{LockFile: tr.path("b.tar.sha256")}, "name the same file"},
		{mirror.WriteOptions{LockFile: tr.path("lock")}, "lock is not a lock"},
		{mirror.WriteOptions{Split: 1 << 20}, "b.tar.001 is not a bundle's volume"},
		{mirror.WriteOptions{Files: []mirror.File{{Source: key}}, KeyFile: key}, "must not cross"},
	} {
		_, err := tr.write("b.tar", c.opts)
		fails(t, err, c.want)
		equal(t, "is ErrInvalidOptions", errors.Is(err, mirror.ErrInvalidOptions), true)
	}
	equal(t, "the output", string(tr.read("b.tar")), "")
}

func TestANewLockAloneIsAChange(t *testing.T) {
	tr := newTrip(t)
	tr.seed("quay.io/a/b:v1")
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	report := must(tr.write("b.tar", mirror.WriteOptions{LockFile: tr.path("lock")}, "quay.io/a/b:v1"))
	equal(t, "changed", report.Changed, true)
	equal(t, "bundle changed", report.BundleChanged, false)
	must(mirror.ReadLock(tr.path("lock")))
}
