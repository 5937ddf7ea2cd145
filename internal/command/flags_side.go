package command

// A side run is one whose command line names other things to scan than the settings do, such as a list from doctor.
// This file keeps it from harming the project's bundle and lock, and from stumbling over the project's values.

import (
	"context"
	"slices"

	"github.com/airgap-tools/airgap/internal/project"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// arguments stands for the inputs where a flag's name is expected, as it does in a project.Setting.
const arguments = ""

// contentFlagNames name things to bundle.
var contentFlagNames = []string{arguments, "image", "release", "kubernetes", "runtime", "chart", "file"}

// choiceFlagNames change what the inputs come to.
var choiceFlagNames = []string{"exclude", "skip", "platform", "values", "set", "set-string", "namespace"}

// sideRunKey is the context's key for a sideRun.
type sideRunKey struct{}

// sideRun is how a command line departs from the settings. The zero value does not.
type sideRun struct {
	file string // of the settings
	// What to bundle, as the settings and as the command line have it, by the flag's name.
	wanted, given map[string][]string

	// These are set where the command line has one of the choiceFlagNames, or --since.
	chooses, makesDelta bool

	output string // the project's bundle
	// These are set where the command line has left the key to the settings.
	outputIsOwn, lockIsOwn bool
	signersAreOwn          bool
	values                 []string // of values, set and setString
}

func sideRunFrom(ctx context.Context) sideRun {
	side, _ := ctx.Value(sideRunKey{}).(sideRun)
	return side
}

// compare must be called before the settings are applied.
func (p *projectFlags) compare(settings []project.Setting) sideRun {
	side := sideRun{file: p.file, wanted: map[string][]string{}, given: map[string][]string{}}
	for _, setting := range settings {
		side.noteSetting(setting, !p.isOnCommandLine(setting))
	}
	for _, name := range contentFlagNames {
		values := flagValues(p.cmd, name)
		if name == arguments {
			values = p.args
		}
		if len(values) > 0 {
			side.given[name] = values
		}
	}
	side.chooses = slices.ContainsFunc(choiceFlagNames, p.cmd.Flags().Changed)
	side.signersAreOwn = !slices.ContainsFunc(signerFlagNames, p.cmd.Flags().Changed)
	side.makesDelta = p.cmd.Flags().Changed("since")
	return side
}

func (s *sideRun) noteSetting(setting project.Setting, applies bool) {
	if len(setting.Values) == 0 {
		return
	}
	if slices.Contains(contentFlagNames, setting.Flag) {
		s.wanted[setting.Flag] = setting.Values
	}
	switch setting.Flag {
	case "output":
		s.output = setting.Values[0]
		s.outputIsOwn = applies
	case "lock":
		s.lockIsOwn = applies
	case "values", "set", "set-string":
		if applies {
			s.values = append(s.values, setting.Values...)
		}
	}
}

// drops reports whether the command line has replaced a key with a list that lacks something of it.
func (s sideRun) drops(flag string) bool {
	return s.given[flag] != nil && !hasAll(s.given[flag], s.wanted[flag])
}

// adds reports whether the command line names something that is not the project's. Settings may leave their inputs,
// or all that is bundled, to the command line.
func (s sideRun) adds(flag string) bool {
	areUsualInputs := flag == arguments && s.wanted[arguments] == nil && !s.goesElsewhere()
	if len(s.wanted) == 0 || areUsualInputs {
		return false
	}
	return !hasAll(s.wanted[flag], s.given[flag])
}

func (s sideRun) goesElsewhere() bool { return s.output != "" && !s.outputIsOwn }

// hasAll reports whether a list has each of some names, however a path among them is spelt.
func hasAll(list, names []string) bool {
	for _, name := range names {
		isIt := func(listed string) bool { return safefile.Same(listed, name) }
		if !slices.Contains(list, name) && !slices.ContainsFunc(list, isIt) {
			return false
		}
	}
	return true
}

// spareValues returns the project's values if their charts need not be among this run's inputs.
func (s sideRun) spareValues() []string {
	namesCharts := s.wanted[arguments] != nil || s.wanted["chart"] != nil
	dropsCharts := s.drops(arguments) || s.drops("chart")
	if dropsCharts || !namesCharts {
		return s.values
	}
	return nil
}

// protect keeps a side run from the project's lock, and from its bundle if that would lose something. What the
// command line names with -o or --lock is the user's to replace. It is called after the scan.
func (s sideRun) protect(t *terminal, opts *mirror.WriteOptions) error {
	// The project's rules hold for a part of it too, and then need not all match.
	mayBePart := slices.ContainsFunc(contentFlagNames, s.drops) || len(opts.Bundles) > 0
	opts.Signers.MayMatchNothing = s.signersAreOwn && mayBePart
	if opts.Locked != nil {
		return nil // the lock is only read, and refuses any other contents
	}
	isPart := slices.ContainsFunc(contentFlagNames, s.drops) || s.lacksEarlierInputs(opts.Scanned)
	replaced := s.replacedBundle(opts)
	if isPart && replaced != nil {
		return usagef("%s is the bundle of %s, and this run has only a part of its inputs", s.output, s.file).
			WithFix("give this bundle a name of its own, as in -o more.tar; or -o %s to replace that one", s.output)
	}
	if s.makesDelta && replaced != nil && !replaced.IsDelta() {
		return usagef("%s is the whole bundle of %s, and this run makes only a delta", s.output, s.file).
			WithFix("give the delta a name of its own, as in -o update.tar")
	}
	isVariant := s.chooses && s.goesElsewhere() && !safefile.Same(opts.Output, s.output)
	departs := isPart || isVariant || slices.ContainsFunc(contentFlagNames, s.adds)
	writesOwnLock := s.lockIsOwn && opts.LockFile != ""
	if departs && writesOwnLock {
		t.notef("note: %s is left as it is, since this run has other inputs; --lock FILE writes a lock", opts.LockFile)
		opts.LockFile = ""
	}
	return nil
}

// lacksEarlierInputs is for settings that leave the inputs to the command line. Then the project's bundle tells them.
func (s sideRun) lacksEarlierInputs(scanned []string) bool {
	leavesInputs := s.wanted[arguments] == nil && len(s.given) > 0
	if !leavesInputs || s.output == "" {
		return false
	}
	rec, err := mirror.ReadRecord(s.output)
	return err == nil && !hasAll(scanned, rec.Inputs)
}

// replacedBundle returns the record of the project's bundle if this run would replace it, or else nil.
func (s sideRun) replacedBundle(opts *mirror.WriteOptions) *record.Record {
	if !s.outputIsOwn || opts.DryRun {
		return nil
	}
	rec, err := mirror.ReadRecord(s.output)
	if err != nil {
		return nil
	}
	return rec
}
