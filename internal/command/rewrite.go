package command

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite"
)

type rewriteFlags struct {
	inputs   inputFlags
	names    mappingFlags
	bundles  bundleFlags
	registry registryFlags
	options  rewrite.Options

	pauseImage, folder    string
	inPlace, diff, dryRun bool
}

func rewriteCommand(t *terminal) *cobra.Command {
	var f rewriteFlags
	cmd := &cobra.Command{
		Use:   "rewrite INPUT... --registry R",
		Short: "Point manifests and configs at the site's registry",
		Long: `Point manifests, kubeadm and runtime configs at the site's registry.

Only the bytes of the references change, and a second run changes nothing. One
file goes to standard output; several need -o, --in-place or --diff. For a Helm
chart the result is a values file. OpenShift's install-config.yaml gets the
mirrors of the release in --bundle, the CA in --ca-file and the login in
--pull-authfile.`,
		Example: `  airgap rewrite kubeadm.yaml crio.conf manifests/ \
    --registry reg.site:5000/k8s --bundle site.tar --in-place
  airgap rewrite manifests/ --registry reg.site:5000/k8s --diff`,
		RunE: func(cmd *cobra.Command, args []string) error {
			report := &rewriteReport{Files: []string{}, Images: []movedImage{}}
			t.result(report)
			out, err := f.plan(cmd, t, args)
			if err != nil {
				return err
			}
			return f.deliver(t, out, report)
		},
	}
	flags := cmd.Flags()
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.bundles.add(cmd, "fail on any image that the bundle `FILE` lacks")
	flags.BoolVar(&f.inPlace, "in-place", false, "change the files themselves")
	flags.StringVarP(&f.folder, "output", "o", "", "write the files to the folder `DIR`")
	flags.BoolVar(&f.diff, "diff", false, "print the changes as a unified diff")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would change, and write nothing")
	flags.BoolVar(&f.options.Pin, "pin", false, "add the digests that --bundle records")
	flags.BoolVar(&f.options.CertainOnly, "certain-only", false, "leave the values that only look like images")
	flags.BoolVar(&f.options.SelectOS, "select-os", false, "keep Linux-only workloads off Windows nodes")
	flags.StringVar(&f.pauseImage, "pause-image", "", "the pause image `REF` for the runtime configs")
	flags.StringVar(&f.options.PullAuthFile, "pull-authfile", "", "`FILE` with the login for an install-config")
	f.inputs.add(cmd)
	f.inputs.addKeepGoing(cmd)
	f.registry.add(cmd)
	return cmd
}

func (f *rewriteFlags) plan(cmd *cobra.Command, t *terminal, args []string) (out *manifests.Repointed, err error) {
	o := f.options
	if !o.SelectOS || o.Pin || f.names.registry != "" {
		if o.Mapping, err = f.names.required(); err != nil {
			return nil, err
		}
	}
	switch {
	case o.SelectOS && len(f.bundles.files) == 0:
		return nil, usagef("--select-os needs --bundle, which has the images' platforms")
	case f.inPlace && f.folder != "":
		return nil, usagef("--in-place and -o cannot be used together")
	case f.inPlace && slices.Contains(args, "-"):
		return nil, usagef("standard input cannot be changed in place")
	case o.Pin && len(f.bundles.files) == 0:
		return nil, usagef("--pin needs --bundle, which has the digests")
	case f.pauseImage != "":
		if o.PauseImage, err = ref.Parse(f.pauseImage); err != nil {
			return nil, usagef("--pause-image: %w", err)
		}
	}
	if o.Bundles, err = f.bundles.records(); err != nil {
		return nil, err
	}
	client, err := f.registry.client(t)
	if err != nil {
		return nil, err
	}
	f.inputs.Output, f.inputs.rewriting, o.CAFiles = f.folder, true, f.registry.CAFiles
	f.inputs.inSite = true
	// As a Helm post-renderer it must pass on a release that has no image.
	f.inputs.mayBeEmpty = slices.Equal(args, []string{"-"})
	scanned, err := f.inputs.scan(cmd.Context(), t, args, o.Mapping, client, o.Bundles)
	if err != nil {
		return nil, err
	}
	if len(scanned.Findings)+len(scanned.InstallConfigs) == 0 {
		t.warnf("no images found in standard input")
	}
	if out, err = rewrite.Inputs(cmd.Context(), scanned, o); err != nil {
		return nil, err
	}
	printNotes(t, out.Notes)
	return out, nil
}

type rewriteReport struct {
	Changed bool         `json:"changed"`
	Files   []string     `json:"files"` // those that change
	Images  []movedImage `json:"images"`
	Diff    string       `json:"diff,omitempty"`
	Content string       `json:"content,omitempty"` // of the one file that would go to standard output
}

type movedImage struct {
	Ref        ref.Ref `json:"ref"`
	Target     ref.Ref `json:"target"`
	File       string  `json:"file"`
	Line       int     `json:"line,omitempty"`
	Confidence string  `json:"confidence"`
}

func (f *rewriteFlags) deliver(t *terminal, out *manifests.Repointed, report *rewriteReport) error {
	writes := f.inPlace || f.folder != ""
	prints := !writes && !f.diff && !f.dryRun
	if prints && len(out.Files) != 1 {
		return usagef("the inputs are %d files, and only one can go to standard output\n  hint: use --in-place, -o DIR or --diff", len(out.Files))
	}
	changes, err := rewrite.Changes(out.Files, f.folder)
	if err != nil {
		return err
	}
	if writes && !f.dryRun {
		if err := rewrite.Write(changes); err != nil {
			return err
		}
	}
	for _, change := range changes {
		if change.Changed() {
			report.Changed, report.Files = true, append(report.Files, filepath.ToSlash(change.Path))
		}
	}
	for _, m := range out.Moves {
		report.Images = append(report.Images, movedImage{m.Ref, m.To, m.Origin.Path, m.Origin.Line, confidence(m.Likely)})
		if m.Likely {
			t.notef("note: %s: moved %s, which is likely an image", m.Origin, m.Ref)
		}
	}
	if prints {
		report.Changed = !bytes.Equal(out.Files[0].Old, out.Files[0].New)
		if !out.Files[0].Sensitive {
			report.Content = string(out.Files[0].New)
		} else if t.json {
			t.warnf("the content of %s is left out, since it may hold passwords\n  hint: write it with -o DIR or --in-place", out.Files[0].Path)
		}
		t.write(out.Files[0].New)
		return nil
	}
	if f.diff {
		for _, file := range out.Files {
			report.Diff += rewrite.Diff(file)
		}
		t.write([]byte(report.Diff))
		return nil
	}
	verb := "rewrote"
	if f.dryRun {
		verb = "would write"
	} else if f.folder != "" {
		verb = "wrote"
	}
	for _, path := range report.Files {
		t.printf("%s %s\n", verb, path)
	}
	if !report.Changed {
		t.printf("nothing to change\n")
	} else if len(out.Moves) > 0 {
		t.printf("references moved to %s: %d\n", f.names.registry, len(out.Moves))
	}
	return nil
}
