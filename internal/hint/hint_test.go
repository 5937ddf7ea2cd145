package hint

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestText(t *testing.T) {
	missing := func() *Error { return Errorf("no %s", "tag").WithFix("add %q", "v1") }
	cases := map[string]struct {
		err  error
		want string
	}{
		"plain":       {errors.New("plain"), "plain"},
		"with a fix":  {missing(), "no tag\n  hint: add \"v1\""},
		"wrapped":     {fmt.Errorf("a.yaml: %w, sadly", missing()), "a.yaml: no tag, sadly\n  hint: add \"v1\""},
		"outer fix":   {Wrap(missing()).WithFix("give up"), "no tag\n  hint: give up"},
		"default fix": {Wrap(errors.New("plain")).WithDefaultFix("retry"), "plain\n  hint: retry"},
		"own fix beats the default": {
			Wrap(missing()).WithDefaultFix("retry"),
			"no tag\n  hint: add \"v1\"",
		},
		"details, innermost first": {
			Wrap(missing().WithDetails("inner")).WithDetails("outer"),
			"no tag\n  inner\n  outer\n  hint: add \"v1\"",
		},
		"joined": {
			errors.Join(missing(), errors.Join(errors.New("plain"), missing())),
			"no tag\n  hint: add \"v1\"\nplain\nno tag\n  hint: add \"v1\"",
		},
		"two causes in one sentence": {
			fmt.Errorf("%w and %w", errors.New("plain"), missing()),
			"plain and no tag\n  hint: add \"v1\"",
		},
	}
	for name, c := range cases {
		if got := Text(c.err); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestErrorIsItsCauseAlone(t *testing.T) {
	err := Wrap(fs.ErrNotExist).WithDetails("needed by a.yaml:1").WithFix("check the path")
	if err.Error() != fs.ErrNotExist.Error() {
		t.Errorf("the text is %q", err)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		t.Error("the cause is lost")
	}
}
