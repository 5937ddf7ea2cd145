package command

import (
	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight"
)

type doctorFlags struct {
	bundles    bundleFlags
	onlyImages bool
}

func doctorCommand(t *terminal) *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor LOG...",
		Short: "Name the cause of a failed install from its logs",
		Long: `Reads whatever shows the failure: the kubelet's journal, describe output,
events, kubeadm's output, pod logs, or a whole bug report. Names each cause
once, quotes the evidence, and gives the fix.

A LOG is a file (plain or gzipped), a folder, or - for standard input.
Exits 1 if it finds a problem. It contacts nothing.`,
		Example: `  journalctl -u kubelet | airgap doctor -
  kubectl describe pod -A | airgap doctor -

  # list what the next trip must bring
  airgap doctor --images kubelet.log --bundle site.tar > missing.txt`,
		RunE: func(_ *cobra.Command, args []string) error {
			return f.run(t, args)
		},
	}
	cmd.Flags().BoolVar(&f.onlyImages, "images", false, "print only the images that failed, as a list for bundle")
	f.bundles.add(cmd, "a loaded bundle `FILE`, to tell a wrong prefix from a missing image")
	return cmd
}

func (f *doctorFlags) run(t *terminal, args []string) error {
	if len(args) == 0 {
		return usagef("no log to read").
			WithFix("name a file, or pipe one in: journalctl -u kubelet | airgap doctor -")
	}
	t.result(emptyReport())
	bundles, err := f.bundles.records()
	if err != nil {
		return err
	}
	report, err := preflight.DoctorFiles(args, preflight.DoctorOptions{Stdin: t.in, Bundles: bundles, Warn: t.warn})
	if err != nil {
		return err
	}
	if f.onlyImages {
		printFailedImages(t, report)
	} else {
		printDiagnosis(t, report)
	}
	if len(report.Problems) > 0 {
		return errProblems
	}
	return nil
}

func printDiagnosis(t *terminal, report preflight.Report) {
	t.result(report)
	if len(report.Problems) == 0 {
		printNoProblem(t, len(report.Notes) > 0)
	}
	printReport(t, report)
}

func printNoProblem(t *terminal, hasNotes bool) {
	if hasNotes {
		t.printf("No known problem is certain from this text.\n")
		return
	}
	t.printf("No known problem: the text shows nothing that doctor recognises.\n")
	t.printf("Failed pulls show in the kubelet's log and in a pod's events.\n")
}

// failedImagesReport is the JSON of doctor --images.
type failedImagesReport struct {
	preflight.Report
	Images []failedImage `json:"images"`
}

type failedImage struct {
	Ref ref.Ref `json:"ref"`
}

func printFailedImages(t *terminal, report preflight.Report) {
	images := []failedImage{}
	for _, image := range report.FailedImages() {
		images = append(images, failedImage{Ref: image})
		t.printf("%s\n", image)
	}
	t.result(failedImagesReport{Report: report, Images: images})
	if len(images) == 0 {
		t.notef("the text names no image that failed and can be bundled")
	}
}
