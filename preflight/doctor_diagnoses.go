package preflight

import "github.com/airgap-tools/airgap/preflight/internal/logs"

// diagnosis is what to say of a cause. Its texts may hold {image} and {host}.
type diagnosis struct {
	code    Code
	message string
	fix     string
}

// The parts that several messages and fixes share.
const (
	anyConfigCommand = "airgap config crio|containerd|k3s --registry R --bundle FILE --root /"
	runtimeChooses   = "The container runtime chooses this image, " +
		"not the kubelet's --pod-infra-container-image flag or kubeadm's imageRepository"
	pauseFix = "bundle and load the image, then run '" + anyConfigCommand + "' on each node and restart the runtime; " +
		"that sets CRI-O's pause_image or containerd's sandbox image"
	selectLinuxFix = "keep the workload on Linux nodes with the nodeSelector kubernetes.io/os: linux; " +
		"'airgap rewrite INPUT... --select-os --bundle FILE' adds it"
	networkFix = "run 'airgap check --node' on the node, and look at its routes, firewall and DNS: "
)

// siteUnreachable stands in for the diagnosis of logs.Unreachable, where the host is not known to be on the internet.
var siteUnreachable = diagnosis{
	code:    ImageUnreachable,
	message: "the node cannot reach {host} to pull {image}",
	fix: "if {host} is the site's registry, see that it runs, that its name resolves " +
		"and that no firewall or proxy is in the way ('airgap check --node'); " +
		"if it is outside, point the install at the site with 'airgap rewrite' or 'airgap config'",
}

// diagnoses has each cause that is a problem by itself. The others are in doctor_vague.go.
var diagnoses = map[logs.Cause]diagnosis{
	logs.Unstated: {
		code:    ImageUnreachable,
		message: "the node failed to pull {image}; the text gives no reason that doctor knows",
		fix: "if the quotation has no reason either, give doctor the pod's events or the kubelet's log, " +
			"or run 'airgap check --image {image} --registry R'",
	},
	logs.Unreachable: {
		code:    ImageUnreachable,
		message: "the node went to the internet for {image}",
		fix: "point the install at the site's registry with 'airgap rewrite INPUT... --registry R', " +
			"or the node with '" + anyConfigCommand + "'. " +
			"If it has a mirror rule already, the mirror may lack the image: " +
			"'airgap check --image {image} --registry R'",
	},
	logs.Missing: {
		code:    ImageMissing,
		message: "the registry or its mirror lacks {image}",
		fix: "on a connected host run 'airgap bundle --image {image} -o more.tar', " +
			"and in the site 'airgap load more.tar --registry R'; " +
			"if the name is already one in the site's registry, give bundle --registry R too",
	},
	logs.NeverPulled: {
		code:    ImageMissing,
		message: "the node lacks {image}, and the pod's imagePullPolicy is Never",
		fix:     "set imagePullPolicy to IfNotPresent and 'airgap load' the image, or import it on every node",
	},
	logs.Refused: {
		code:    Unauthorized,
		message: "{host} refused the node's login, or its lack of one, for {image}",
		fix: "give the pod an imagePullSecret for {host}, " +
			"or the node a login with '" + anyConfigCommand + " --pull-authfile FILE'",
	},
	logs.RefusedOrMissing: {
		code:    Unauthorized,
		message: "{host} denied access to {image}: either it wants a login, or the repository does not exist",
		fix: "see whether it exists with 'airgap check --image {image} --registry R'; " +
			"if so, give the pod an imagePullSecret, or the node a login with 'airgap config --pull-authfile FILE'",
	},
	logs.UnknownAuthority: {
		code:    UntrustedCertificate,
		message: "the node does not trust the authority that signed the certificate of {host}",
		fix: "run '" + anyConfigCommand + " --ca-file CA.crt' on each node. " +
			"If the CA is in a hosts.toml already, it belongs at the top of the file too, " +
			"or a missing image is reported this way",
	},
	logs.WrongCertificateName: {
		code:    UntrustedCertificate,
		message: "the certificate of {host} is not made out to that name",
		fix: "issue a certificate with that name or address among its subject alternative names, " +
			"or use a name that it has; 'airgap check --node' tests it",
	},
	logs.CertificateDates: {
		code:    UntrustedCertificate,
		message: "by the node's clock, the certificate of {host} has expired or is not yet valid",
		fix: "set the clock, which drifts at a site with no time server, or renew the certificate; " +
			"'airgap check --node' shows both dates",
	},
	logs.PlainHTTP: {
		code:    PlainHTTP,
		message: "{host} speaks plain HTTP, and the node expects TLS",
		fix:     "run '" + anyConfigCommand + " --plain-http' on each node, or give the registry a certificate",
	},
	logs.ShortName: {
		code:    ShortName,
		message: "the pod names {image} without its registry, and CRI-O does not guess one",
		fix: "write full names with 'airgap rewrite INPUT... --registry R', " +
			"or add aliases with 'airgap config crio --registry R --bundle FILE --root /'",
	},
	logs.RejectedByPolicy: {
		code:    SignaturePolicy,
		message: "the node's signature policy rejects {image}",
		fix: "allow the name that the pod has in the node's policy.json, or load the image's signatures; " +
			"'airgap check --node' names the file and the scope that decide",
	},
	logs.WebPage: {
		code:    NotARegistry,
		message: "the node asked {host}, or its mirror, for {image} and got a web page",
		fix: "correct the mirror's address and port, or let the proxy or ingress there pass /v2/ to the registry; " +
			"then remove the image from the node, which may have kept the page. 'airgap check --node' tests it",
	},
	logs.DiskFull: {
		code:    NodeDisk,
		message: "not a missing image: the node's disk is full, or so nearly that the kubelet removes images and pods",
		fix: "make room under /var/lib, or give the runtime a larger disk; " +
			"images that were only imported on the node may have to be imported again",
	},
	logs.BrokenConfig: {
		code:    RuntimeConfig,
		message: "not a missing image: the runtime refuses or skips one of its files, or runs without its CRI plugin",
		fix:     "run 'airgap check --node' on the node, correct what it names, and restart the runtime",
	},
	logs.PauseName: {
		code: PauseUnreachable,
		message: "no pod can start on this node: containerd has pulled the pause image, and cannot find it by the " +
			"name in its config. 2.3.0 to 2.3.3 need a full name, with either a tag or a digest",
		fix: "write such a name, as '" + anyConfigCommand + "' does, or upgrade containerd",
	},
	logs.NoPlatform: {
		code:    PlatformMismatch,
		message: "{image} has no build for the node's operating system and processor",
		fix: "if the source has one, run 'airgap bundle' again without --platform, or with the node's; " +
			"if the node runs Windows, " + selectLinuxFix,
	},
	logs.WrongBinary: {
		code:    PlatformMismatch,
		message: "{image} was pulled, but its program is built for another processor",
		fix: "run 'airgap bundle' again without --platform, or with the node's; " +
			"if the source has no such build, keep the workload away with a kubernetes.io/arch selector",
	},
	logs.WrongWindows: {
		code:    PlatformMismatch,
		message: "{image} is built for another version of Windows than the node runs",
		fix: "use an image for the node's build, or select nodes by node.kubernetes.io/windows-build; " +
			"'airgap check' finds these given the Node objects",
	},
	logs.WindowsNode: {
		code:    PlatformMismatch,
		message: "a pod has landed on a Windows node, where a Linux image cannot run, whatever its own error says",
		fix:     selectLinuxFix,
	},

	logs.NoServiceRoute: {
		code:    ClusterNetwork,
		message: "not an image problem: a pod, such as CoreDNS, cannot reach the API's service address",
		fix: networkFix + "a node with no default route needs one that covers the service range, " +
			"as in 'ip route add 10.96.0.0/12 dev eth0', and the firewall must forward pod traffic",
	},
	logs.NoStorage: {
		code:    ClusterNetwork,
		message: "not an image problem: an API server has started, so its image is present, but it cannot reach etcd",
		fix: networkFix + "pods must resolve etcd's host name without the internet's nameservers, " +
			"have a route to it, and get through to port 2379",
	},
	logs.NoNameserver: {
		code:    ClusterNetwork,
		message: "not an image problem: CoreDNS has no working nameserver to forward to",
		fix: networkFix + "name one that the site can reach in the node's resolv.conf, " +
			"or take 'forward' out of the Corefile",
	},
	logs.NoDefaultRoute: {
		code:    ClusterNetwork,
		message: "not an image problem: the node has no default route, from which Kubernetes picks its address",
		fix: networkFix + "add a default route, even to a gateway that leads nowhere, " +
			"or give the address (advertiseAddress, --node-ip)",
	},
}

// helmDiagnosis is for a request of Helm's own, which nothing on the nodes has any part in.
func helmDiagnosis(cause logs.Cause) diagnosis {
	found := diagnosis{
		code:    diagnoses[cause].code,
		message: "Helm, and not a node, failed to get a chart from {host}",
		fix:     "see that Helm's host can resolve and reach {host}, and that this is the site's registry",
	}
	switch cause {
	case logs.UnknownAuthority:
		found.message = "Helm, and not a node, does not trust the authority that signed the certificate of {host}"
		found.fix = "give Helm the registry's CA with --ca-file CA.crt, or add it to the CAs of Helm's host"
	case logs.WrongCertificateName, logs.CertificateDates:
		found.fix = "see that the certificate is made out to {host}, and is valid by the clock of Helm's host"
	case logs.PlainHTTP:
		found.fix = "give Helm --plain-http, or give the registry a certificate"
	case logs.Refused, logs.RefusedOrMissing:
		found.fix = "run 'helm registry login {host}', and see that the chart's address is the one that load printed"
	case logs.Missing:
		found.fix = "bundle and load the chart, and give Helm the address that load printed"
	}
	return found
}
