# The images that openshift-ansible's release-3.11 branch installs. `from` and `until` are patch
# numbers of the playbooks (3.11.N): a row counts from the first and before the second.

# What the playbooks give the variables that an inventory leaves out. Any other switch is off.
defaults:
  - {name: openshift_deployment_type, value: "{{ deployment_type }}"}
  - {name: openshift_release, value: "3.11"}
  - {name: openshift_version, value: "{{ openshift_release | regex_replace('^v', '') }}"}
  - {name: openshift_image_tag, value: "v{{ openshift_version }}"}
  - {name: oreg_url, type: origin, until: 340, value: "docker.io/openshift/origin-${component}:${version}"}
  - {name: oreg_url, type: origin, from: 340, value: "quay.io/openshift/origin-${component}:${version}"}
  - {name: oreg_url, type: openshift-enterprise, value: "registry.redhat.io/openshift3/ose-${component}:${version}"}
  - {name: r_etcd_default_version, until: 162, value: 3.2.22}
  - {name: r_etcd_default_version, from: 162, until: 220, value: 3.2.26}
  - {name: r_etcd_default_version, from: 220, until: 453, value: 3.2.28}
  - {name: r_etcd_default_version, from: 453, value: 3.2.32}
  - {name: r_etcd_upgrade_version, value: "{{ r_etcd_default_version }}"}
  - name: etcd_image_dict
    isMap: true
    value: |
      origin: "quay.io/coreos/etcd:v{{ r_etcd_upgrade_version }}"
      openshift-enterprise: "registry.redhat.io/rhel7/etcd:{{ r_etcd_upgrade_version }}"
  - {name: openshift_master_image_config_latest, value: "{{ openshift_image_config_latest | default(false) }}"}
  - {name: olm_operator_version, until: 104, value: latest}
  - {name: olm_operator_version, from: 104, value: 0.7.1}
  # The playbooks have no such variable; they repeat the tag in each of Calico's images.
  - {name: airgap_calico_tag, until: 68, value: v3.1.3}
  - {name: airgap_calico_tag, from: 68, until: 75, value: v3.4.0}
  - {name: airgap_calico_tag, from: 75, value: v3.5.0}
  - {name: kuryr_version, value: v3.11}
  - {name: openshift_descheduler_image_version, type: origin, value: v0.5.0}
  - {name: openshift_descheduler_image_version, type: openshift-enterprise, value: "{{ openshift_image_tag }}"}
  - {name: openshift_monitor_app_create_image_prefix, value: quay.io/redhat/openshift-monitor-project-lifecycle}
  - {name: openshift_monitor_app_create_image_version, value: 0.0.1}
  - {name: openshift_metrics_server_install, value: "{{ openshift_metrics_install_metrics | default(false) }}"}
  - {name: openshift_logging_use_mux, value: "{{ openshift_logging_mux_allow_external | default(false) }}"}
  - {name: openshift_hosted_manage_router, value: "true"}
  - {name: openshift_hosted_manage_registry, value: "true"}
  - {name: openshift_hosted_manage_registry_console, value: "true"}
  - {name: openshift_web_console_install, value: "true"}
  - {name: openshift_console_install, value: "true"}
  - {name: openshift_enable_service_catalog, value: "true"}
  - {name: template_service_broker_install, value: "true"}
  - {name: ansible_service_broker_install, value: "true"}
  - {name: openshift_cluster_monitoring_operator_install, value: "true"}
  - {name: openshift_install_examples, value: "true"}
  - {name: oreg_test_login, value: "true"}
  - {name: openshift_storage_glusterfs_is_native, value: "true"}
  - {name: openshift_storage_glusterfs_block_deploy, value: "true"}
  - {name: openshift_storage_glusterfs_s3_deploy, value: "true"}
  - {name: openshift_storage_glusterfs_heketi_is_native, value: "{{ openshift_storage_glusterfs_is_native }}"}
  - {name: openshift_storage_glusterfs_registry_is_native, value: "{{ openshift_storage_glusterfs_is_native }}"}
  - {name: openshift_storage_glusterfs_registry_block_deploy, value: "{{ openshift_storage_glusterfs_block_deploy }}"}
  - {name: openshift_storage_glusterfs_registry_s3_deploy, value: "{{ openshift_storage_glusterfs_s3_deploy }}"}
  - {name: openshift_storage_glusterfs_registry_heketi_is_native, value: "{{ openshift_storage_glusterfs_registry_is_native }}"}

# The fields are those of the type component in table.go.
images:
  - {name: node, hosts: [masters, nodes], variables: [osn_image]}
  - {name: control-plane, hosts: [masters], until: 155, variables: [osm_image]}
  - {name: control-plane, hosts: [masters], from: 155, variables: [openshift_facts_control_plane_image]}
  - {name: pod, hosts: [masters, nodes], pause: true, byCluster: true}
  - {name: pod, hosts: [masters, nodes], pause: true, when: [openshift_use_crio], variables: [openshift_crio_pause_image]}
  - {name: deployer, byCluster: true}
  - {name: docker-builder, byCluster: true, when: [not openshift_master_image_config_latest]}
  # The masters can be told to ask for "latest". The playbooks' checks still look for the deployer's usual tag.
  - {name: deployer, tag: latest, when: [openshift_master_image_config_latest]}
  - {name: docker-builder, tag: latest, when: [openshift_master_image_config_latest]}
  - {name: recycler, variables: [openshift_volume_recycler_image]}
  - {name: etcd, hosts: [etcd], variables: [etcd_image, osm_etcd_image], image: "{{ etcd_image_dict[openshift_deployment_type] }}", follows: host}
  - {name: haproxy-router, when: [openshift_hosted_manage_router], variables: [openshift_hosted_router_registryurl], instances: openshift_hosted_routers}
  - {name: docker-registry, when: [openshift_hosted_manage_registry], variables: [openshift_hosted_registry_registryurl]}
  - &console
    name: registry-console
    type: openshift-enterprise
    when: [openshift_hosted_manage_registry, openshift_hosted_manage_registry_console]
    variables: [openshift_cockpit_deployer_image]
    until: 218
    replace: [&enterprise-console ["ose-${component}", registry-console]]
  - {<<: *console, from: 218, until: 340, replace: [[docker.io, registry.access.redhat.com], *enterprise-console]}
  - {<<: *console, from: 340, until: 0, replace: [[quay.io, registry.access.redhat.com], *enterprise-console]}
  - {<<: *console, type: origin, tag: latest, replace: [["openshift/origin-${component}", cockpit/kubernetes]]}
  - &later-console
    <<: *console
    type: origin
    from: 218
    until: 340
    tag: '{{ openshift_image_tag | regex_replace("(v\d+\.\d+)\.\d+$", "\1") }}'
    replace: [[docker.io, registry.access.redhat.com], ["openshift/origin-${component}", openshift3/registry-console]]
  - {<<: *later-console, from: 340, until: 0, replace: [[quay.io, registry.access.redhat.com], ["openshift/origin-${component}", openshift3/registry-console]]}
  - {name: web-console, when: [openshift_web_console_install], variables: [openshift_web_console_image]}
  - {name: console, when: [openshift_console_install], variables: [openshift_console_image_name]}
  - {name: service-catalog, when: [openshift_enable_service_catalog], variables: [openshift_service_catalog_image]}
  - {name: template-service-broker, when: [openshift_enable_service_catalog, template_service_broker_install], variables: [template_service_broker_image]}
  - &broker {name: ansible-service-broker, type: openshift-enterprise, when: [openshift_enable_service_catalog, ansible_service_broker_install], variables: [ansible_service_broker_image]}
  - {<<: *broker, type: origin, until: 104, image: "docker.io/ansibleplaybookbundle/origin-ansible-service-broker:latest", follows: pattern}
  - {<<: *broker, type: origin, from: 104, image: "docker.io/ansibleplaybookbundle/origin-ansible-service-broker:{{ openshift_image_tag }}", follows: pattern}

  # Monitoring. On origin the tags are built into the operator.
  - &operator {name: cluster-monitoring-operator, type: openshift-enterprise, when: &monitoring [openshift_cluster_monitoring_operator_install], variables: [openshift_cluster_monitoring_operator_image]}
  - {<<: *operator, type: origin, until: 16, image: "quay.io/coreos/cluster-monitoring-operator:v0.1.0"}
  - {<<: *operator, type: origin, from: 16, until: 142, image: "quay.io/coreos/cluster-monitoring-operator:v0.1.1"}
  - {<<: *operator, type: origin, from: 142, image: "quay.io/openshift/origin-cluster-monitoring-operator:v3.11"}
  - &prometheus-operator {name: prometheus-operator, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_prometheus_operator_repo]}
  - {<<: *prometheus-operator, type: origin, image: quay.io/coreos/prometheus-operator, tag: v0.23.2}
  - &prometheus-config-reloader {name: prometheus-config-reloader, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_prometheus_reloader_repo]}
  - {<<: *prometheus-config-reloader, type: origin, image: quay.io/coreos/prometheus-config-reloader, tag: v0.23.2}
  - &configmap-reloader {name: configmap-reloader, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_configmap_reloader_repo]}
  - {<<: *configmap-reloader, type: origin, image: quay.io/coreos/configmap-reload, tag: v0.0.1}
  - &kube-state-metrics {name: kube-state-metrics, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_kube_state_metrics_image]}
  - {<<: *kube-state-metrics, type: origin, image: quay.io/coreos/kube-state-metrics, tag: v1.3.1}
  - &kube-rbac-proxy {name: kube-rbac-proxy, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_kube_rbac_proxy_image]}
  - {<<: *kube-rbac-proxy, type: origin, image: quay.io/coreos/kube-rbac-proxy, tag: v0.3.1}
  - &prometheus {name: prometheus, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_prometheus_repo], bare: true}
  - {<<: *prometheus, type: origin, image: docker.io/openshift/prometheus, tag: v2.3.2}
  - &prometheus-alertmanager {name: prometheus-alertmanager, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_alertmanager_repo], bare: true}
  - {<<: *prometheus-alertmanager, type: origin, image: docker.io/openshift/prometheus-alertmanager, tag: v0.15.2}
  - &prometheus-node-exporter {name: prometheus-node-exporter, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_node_exporter_repo], bare: true}
  - {<<: *prometheus-node-exporter, type: origin, image: docker.io/openshift/prometheus-node-exporter, tag: v0.16.0}
  - &oauth-proxy {name: oauth-proxy, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_proxy_image], bare: true}
  - {<<: *oauth-proxy, type: origin, image: docker.io/openshift/oauth-proxy, tag: v1.1.0}
  - &grafana {name: grafana, type: openshift-enterprise, when: *monitoring, untagged: true, variables: [openshift_cluster_monitoring_operator_grafana_image], bare: true}
  - {<<: *grafana, type: origin, image: docker.io/grafana/grafana, tag: 5.2.1}

  # Metrics and logging.
  - &metrics-heapster {name: metrics-heapster, type: origin, when: [openshift_metrics_install_metrics], variables: [openshift_metrics_heapster_image]}
  - {<<: *metrics-heapster, type: openshift-enterprise, until: 940, bare: true}
  - {<<: *metrics-heapster, type: openshift-enterprise, from: 940}
  - &metrics-cassandra {name: metrics-cassandra, type: origin, when: &hawkular [openshift_metrics_install_metrics, not openshift_metrics_heapster_standalone], variables: [openshift_metrics_cassandra_image]}
  - {<<: *metrics-cassandra, type: openshift-enterprise, until: 940, bare: true}
  - {<<: *metrics-cassandra, type: openshift-enterprise, from: 940}
  - &metrics-hawkular-metrics {name: metrics-hawkular-metrics, type: origin, when: *hawkular, variables: [openshift_metrics_hawkular_metrics_image]}
  - {<<: *metrics-hawkular-metrics, type: openshift-enterprise, until: 940, bare: true}
  - {<<: *metrics-hawkular-metrics, type: openshift-enterprise, from: 940}
  - &metrics-schema-installer {name: metrics-schema-installer, type: origin, when: *hawkular, variables: [openshift_metrics_schema_installer_image]}
  - {<<: *metrics-schema-installer, type: openshift-enterprise, until: 940, bare: true}
  - {<<: *metrics-schema-installer, type: openshift-enterprise, from: 940}
  - &metrics-hawkular-openshift-agent {name: metrics-hawkular-openshift-agent, type: origin, when: [openshift_metrics_install_hawkular_agent], variables: [openshift_metrics_hawkular_agent_image]}
  - {<<: *metrics-hawkular-openshift-agent, type: openshift-enterprise, until: 940, bare: true}
  - {<<: *metrics-hawkular-openshift-agent, type: openshift-enterprise, from: 940}
  - {name: metrics-server, when: [openshift_metrics_server_install], variables: [openshift_metrics_server_image]}
  - {name: logging-elasticsearch5, when: &logging [openshift_logging_install_logging], variables: [openshift_logging_elasticsearch_image]}
  - {name: logging-kibana5, when: *logging, variables: [openshift_logging_kibana_image]}
  - {name: logging-curator5, when: *logging, variables: [openshift_logging_curator_image]}
  - {name: logging-fluentd, when: *logging, variables: [openshift_logging_fluentd_image]}
  - {name: logging-fluentd, when: [openshift_logging_install_logging, openshift_logging_use_mux], variables: [openshift_logging_mux_image, openshift_logging_fluentd_image]}
  - {name: logging-eventrouter, when: [openshift_logging_install_eventrouter], variables: [openshift_logging_eventrouter_image]}
  - &elasticsearch-proxy {name: oauth-proxy, type: openshift-enterprise, when: *logging, bare: true, variables: [openshift_logging_elasticsearch_proxy_image]}
  - &kibana-proxy {<<: *elasticsearch-proxy, variables: [openshift_logging_kibana_proxy_image]}
  - {<<: *elasticsearch-proxy, type: origin, tag: v1.1.0}
  - {<<: *kibana-proxy, type: origin, tag: v1.1.0}

  # Other components.
  - &olm {name: operator-lifecycle-manager, type: openshift-enterprise, when: [openshift_enable_olm], variables: [olm_operator_image]}
  - &catalog {<<: *olm, variables: [olm_catalog_operator_image]}
  - {<<: *olm, type: origin, image: "quay.io/coreos/olm:{{ olm_operator_version }}"}
  - {<<: *catalog, type: origin, image: "quay.io/coreos/catalog:{{ olm_operator_version }}"}
  - {name: node-problem-detector, from: 23, when: [openshift_node_problem_detector_install], variables: [openshift_node_problem_detector_image]}
  - &autoheal {name: autoheal, from: 23, when: [openshift_autoheal_deploy], variables: [openshift_autoheal_image]}
  - {<<: *autoheal, type: origin, from: 0, until: 23, image: "docker.io/openshift/autoheal:v0.0.1"}
  - {<<: *autoheal, type: openshift-enterprise, from: 0, until: 23, image: "registry.redhat.io/openshift3/ose-autoheal:{{ openshift_image_tag }}"}
  - {name: cluster-autoscaler, when: [openshift_cluster_autoscaler_install], variables: [openshift_cluster_autoscaler_image]}
  - {name: descheduler, when: [openshift_descheduler_install], variables: [openshift_descheduler_image], tag: "{{ openshift_descheduler_image_version }}"}
  - &gc {name: docker-gc, type: origin, when: [openshift_crio_enable_docker_gc], variables: [openshift_docker_gc_image], replace: [["origin-${component}", origin]]}
  - {<<: *gc, type: openshift-enterprise, replace: [["ose-${component}", ose-control-plane]]}
  - {name: local-volume-provisioner, when: [openshift_persistentlocalstorage_enabled], variables: [persistentlocalstorage_provisionner_image], image: "quay.io/external_storage/local-volume-provisioner:v1.0.1"}
  - {name: monitor-app-create, when: [openshift_monitor_availability_install], variables: [openshift_monitor_app_create_image], image: "{{ openshift_monitor_app_create_image_prefix }}:{{ openshift_monitor_app_create_image_version }}"}

  # Networks other than the default.
  - {name: calico-controller, when: [openshift_use_calico], variables: [calico_url_policy_controller], image: quay.io/calico/kube-controllers, tag: "{{ airgap_calico_tag }}"}
  - {name: calico-node, when: [openshift_use_calico], variables: [calico_node_image], image: quay.io/calico/node, tag: "{{ airgap_calico_tag }}"}
  - {name: calico-cni, when: [openshift_use_calico], variables: [calico_cni_image], image: quay.io/calico/cni, tag: "{{ airgap_calico_tag }}"}
  - {name: calico-ctl, from: 75, when: [openshift_use_calico], variables: [calicoctl_image], image: "quay.io/calico/ctl:v3.5.0"}
  - {name: calico-upgrade, when: [openshift_use_calico], variables: [calico_upgrade_image], image: "quay.io/calico/upgrade:v1.0.5"}
  - &kuryr-controller {name: kuryr-controller, type: openshift-enterprise, from: 154, when: [openshift_use_kuryr], variables: [openshift_openstack_kuryr_controller_image]}
  - {<<: *kuryr-controller, type: origin, image: "quay.io/openshift/origin-kuryr-controller:{{ kuryr_version }}"}
  - {<<: *kuryr-controller, type: "", from: 0, until: 154, image: "docker.io/kuryr/controller:latest"}
  - &kuryr-cni {name: kuryr-cni, type: openshift-enterprise, from: 154, when: [openshift_use_kuryr], variables: [openshift_openstack_kuryr_cni_image]}
  - {<<: *kuryr-cni, type: origin, image: "quay.io/openshift/origin-kuryr-cni:{{ kuryr_version }}"}
  - {<<: *kuryr-cni, type: "", from: 0, until: 154, image: "docker.io/kuryr/cni:latest"}
  - {name: kuryr-elector, from: 60, when: [openshift_use_kuryr], variables: [openshift_openstack_kuryr_elector_image], image: "gcr.io/google_containers/leader-elector:0.5"}

  # GlusterFS, for applications and for the registry.
  - &glusterfs {name: glusterfs, type: origin, when: [group glusterfs, openshift_storage_glusterfs_is_native], variables: [openshift_storage_glusterfs_image], image: "docker.io/gluster/gluster-centos:latest", follows: host}
  - &glusterfs-registry {<<: *glusterfs, when: [group glusterfs_registry, openshift_storage_glusterfs_registry_is_native], variables: [openshift_storage_glusterfs_registry_image, openshift_storage_glusterfs_image]}
  - {<<: *glusterfs, type: openshift-enterprise, image: &glusterfs-image "registry.redhat.io/rhgs3/rhgs-server-rhel7:latest"}
  - {<<: *glusterfs-registry, type: openshift-enterprise, image: *glusterfs-image}
  - &heketi {name: heketi, type: origin, when: [group glusterfs, openshift_storage_glusterfs_heketi_is_native], variables: [openshift_storage_glusterfs_heketi_image], image: "docker.io/heketi/heketi:latest", follows: host}
  - &heketi-registry {<<: *heketi, when: [group glusterfs_registry, openshift_storage_glusterfs_registry_heketi_is_native], variables: [openshift_storage_glusterfs_registry_heketi_image, openshift_storage_glusterfs_heketi_image]}
  - {<<: *heketi, type: openshift-enterprise, image: &heketi-image "registry.redhat.io/rhgs3/rhgs-volmanager-rhel7:latest"}
  - {<<: *heketi-registry, type: openshift-enterprise, image: *heketi-image}
  - &gluster-block {name: gluster-block, type: origin, when: [group glusterfs, openshift_storage_glusterfs_block_deploy], variables: [openshift_storage_glusterfs_block_image], image: "docker.io/gluster/glusterblock-provisioner:latest", follows: host}
  - &gluster-block-registry {<<: *gluster-block, when: [group glusterfs_registry, openshift_storage_glusterfs_registry_block_deploy], variables: [openshift_storage_glusterfs_registry_block_image, openshift_storage_glusterfs_block_image]}
  - {<<: *gluster-block, type: openshift-enterprise, image: &gluster-block-image "registry.redhat.io/rhgs3/rhgs-gluster-block-prov-rhel7:latest"}
  - {<<: *gluster-block-registry, type: openshift-enterprise, image: *gluster-block-image}
  - &gluster-s3 {name: gluster-s3, type: origin, when: [group glusterfs, openshift_storage_glusterfs_s3_deploy], variables: [openshift_storage_glusterfs_s3_image], image: "docker.io/gluster/gluster-object:latest", follows: host}
  - &gluster-s3-registry {<<: *gluster-s3, when: [group glusterfs_registry, openshift_storage_glusterfs_registry_s3_deploy], variables: [openshift_storage_glusterfs_registry_s3_image, openshift_storage_glusterfs_s3_image]}
  - {<<: *gluster-s3, type: openshift-enterprise, image: &gluster-s3-image "registry.redhat.io/rhgs3/rhgs-s3-server-rhel7:latest"}
  - {<<: *gluster-s3-registry, type: openshift-enterprise, image: *gluster-s3-image}

# Components with images that are not listed above.
unlisted:
  - {when: [openshift_node_problem_detector_install], until: 23, text: "the node problem detector, whose image starts with openshift_node_problem_detector_image_prefix"}
  - {when: [openshift_management_install_management], text: "ManageIQ or CloudForms, whose images are in the templates of the role openshift_management"}
  - {when: [openshift_metering_install], text: "metering, whose operator chooses its own images"}
  - {when: [openshift_monitor_availability_install], text: "the availability monitor, which also pulls quay.io/coreos/kube-rbac-proxy:v0.4.1 under that very name"}
  - {when: [openshift_provisioners_efs], text: "the EFS provisioner, whose image starts with openshift_provisioners_image_prefix"}
  - {when: [openshift_use_calico, defined calico_etcd_initial_cluster], text: "an etcd for Calico, which is pulled as quay.io/coreos/etcd:v3.2.5 under that very name"}
  - {when: [openshift_use_nuage], text: "Nuage, whose images come from its vendor"}
  - {when: [openshift_use_nsx], text: "NSX, whose images come from its vendor"}
  - {when: [openshift_use_contrail], text: "Contrail, whose images come from its vendor"}
  - {when: [openshift_use_contiv], text: "Contiv, whose images are in the role contiv"}

# What a rewrite cannot solve.
remaining:
  - text: "the hosts install RPMs too"
    fix: "mirror those repositories and name them in openshift_additional_repos"
  - when: [openshift_install_examples]
    text: "the sample image streams and templates name images on the internet"
    fix: "set openshift_install_examples=false"
  - when: [openshift_enable_service_catalog, ansible_service_broker_install]
    text: "the Ansible broker reads its catalog from the internet"
    fix: "set ansible_service_broker_install=false, or point ansible_service_broker_registry_url at a catalog of your own"
  - when: [openshift_enable_olm]
    text: "the operators in OLM's catalogs name images on the internet"
    fix: "bundle those that you use with --image"
  - when: [defined oreg_auth_user]
    text: "oreg_auth_user and oreg_auth_password now go to the site's registry"
    fix: "set them to a login there"
  - when: [defined oreg_auth_user, oreg_test_login]
    type: origin
    text: "the test of that login asks for an image called openshift/origin, which the site's registry lacks"
    fix: "set oreg_test_login=false"
