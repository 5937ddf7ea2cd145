package logs

// Cause is why a pull, or the cluster, failed.
type Cause int

// The causes. Within a statement, those that are not of a pull are reported in this order.
const (
	// Why an image could not be pulled or run.

	Unstated Cause = iota // the text gives no known reason
	Unreachable
	Missing
	NeverPulled // the pull policy is Never
	Refused
	RefusedOrMissing // the registry does not say which
	UnknownAuthority
	WrongCertificateName
	CertificateDates
	PlainHTTP
	ShortName
	RejectedByPolicy
	WebPage // what answers is no registry
	DiskFull
	BrokenConfig // the runtime refuses or skips one of its files
	PauseName    // containerd has pulled the pause image, and does not find it by the name in its config
	NoPlatform
	WrongBinary  // the image's program is for another processor
	WrongWindows // the image is for another build of Windows
	WindowsNode  // a Linux pod has landed on Windows

	// Faults of the cluster's network, which are often taken for image problems.

	NoServiceRoute
	NoStorage // an API server cannot reach etcd
	NoNameserver
	NoDefaultRoute

	// Symptoms that say little by themselves.

	ServiceRefused
	KubeadmTimeout // it gave up waiting for the control plane
	KubeadmVersion // it could not ask the internet which version to install
	KubeadmSandbox // it saw that the runtime has another pause image
	BackOff        // a status with no image and no event
)
