package command

import (
	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func scanCommand(t *terminal) *cobra.Command {
	var (
		from sourceFlags
		why  bool
	)
	cmd := &cobra.Command{
		Use:   "scan INPUT...",
		Short: "List the images that an install needs",
		Long: `List the images that an install needs, one a line, sorted.

An input is a file, a folder or - for standard input: manifests, Helm charts,
kustomizations, kubeadm and runtime configs, or a list of images. What they refer to
is fetched: charts, Git repositories, files, releases, catalogs and tag lists.

Exits 3 if there is a gap: something that the install pulls, or may well pull,
and that could not be listed.`,
		Example: `  airgap scan kubeadm.yaml crio.conf manifests/
  airgap scan --kubernetes 1.34.3 --runtime containerd@1.7 --why`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t.result(scanReport{[]scannedImage{}})
			mapping, client, records, err := from.open(t)
			if err != nil {
				return err
			}
			result, err := from.inputs.scan(cmd.Context(), t, args, mapping, client, records)
			if err != nil {
				return err
			}
			gaps := &from.inputs.gaps
			if err := result.Gaps.Refuse(); err != nil && gaps.strict {
				return gaps.conclude(t, result.Gaps, err)
			}
			printScan(t, result, why)
			return gaps.conclude(t, result.Gaps, nil)
		},
	}
	cmd.Flags().BoolVar(&why, "why", false, "show the file, line and rule behind each image")
	from.add(cmd)
	from.inputs.gaps.addKeepGoing(cmd)
	cmd.Flags().BoolVar(&from.inputs.gaps.strict, "strict", false, "fail, and list nothing, if a gap is open")
	return cmd
}

type scanReport struct {
	Images []scannedImage `json:"images"`
}

type scannedImage struct {
	record.Need
	Confidence string `json:"confidence"`
}

func confidence(likely bool) string {
	if likely {
		return "likely"
	}
	return "certain"
}

func printScan(t *terminal, result *manifests.Result, why bool) {
	findings := map[ref.Ref][]*manifests.Finding{}
	for _, finding := range result.Findings {
		findings[finding.Source] = append(findings[finding.Source], finding)
	}
	report := scanReport{Images: []scannedImage{}}
	for _, need := range result.Needs() {
		report.Images = append(report.Images, scannedImage{need, confidence(need.Likely)})
		if why {
			printPlaces(t, findings[need.Ref])
		} else {
			t.printf("%s\n", need.Ref)
		}
	}
	t.result(report)
}

// printPlaces gives each place once. As comments, the reasons leave the output an image list.
func printPlaces(t *terminal, findings []*manifests.Finding) {
	shown := map[record.Origin]bool{}
	for _, finding := range findings {
		origin := finding.Origin
		if !shown[origin] {
			shown[origin] = true
			t.printf("%s  # %s: %s, %s\n", finding.Source, origin, origin.Rule, confidence(finding.Likely))
		}
	}
}
