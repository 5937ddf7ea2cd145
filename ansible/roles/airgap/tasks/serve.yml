---
- name: See that the server can have TLS
  ansible.builtin.assert:
    that: airgap_plain_http | bool or (airgap_serve_cert | length > 0 and airgap_serve_key | length > 0)
    fail_msg: Set airgap_serve_cert and airgap_serve_key, or airgap_plain_http.
    quiet: true

- name: Make the folder for the service
  ansible.builtin.file: # noqa: risky-file-permissions
    path: "{{ _airgap_top }}/etc/systemd/system"
    state: directory

- name: Copy the bundles, or their volumes, to the one host that serves them
  ansible.builtin.copy:
    src: "{{ item.value }}"
    dest: "{{ _airgap_state }}/{{ item.key }}"
    # A bundle may carry private files.
    mode: "0600"
  loop: "{{ _airgap_served_files | dict2items }}"
  register: _airgap_served_bundles
  diff: false

- name: Find the bundles that the host has
  ansible.builtin.find:
    paths: "{{ _airgap_state }}"
    patterns: '^bundle-\d+\.tar(\.\d+)?$'
    use_regex: true
  register: _airgap_found_bundles

- name: Remove those of an earlier play, which would hide or spoil a set of volumes
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ _airgap_found_bundles.files | map(attribute='path') | list }}"
  when: item | basename not in _airgap_served_files
  diff: false

- name: Copy the server's certificate and key
  ansible.builtin.copy:
    src: "{{ item.value }}"
    dest: "{{ _airgap_state }}/{{ item.key }}"
    mode: "0600"
  loop: "{{ {'serve.crt': airgap_serve_cert, 'serve.key': airgap_serve_key} | dict2items }}"
  when: not airgap_plain_http | bool
  register: _airgap_served_keys
  diff: false
  no_log: true

- name: Write the service
  ansible.builtin.template:
    src: airgap-serve.service.j2
    dest: "{{ _airgap_top }}/etc/systemd/system/airgap-serve.service"
    mode: "0644"
  register: _airgap_served_unit

- name: Run the service
  when: airgap_restart | bool and not _airgap_dry_run
  block:
    - name: Start the service, or restart it on a change
      ansible.builtin.systemd:
        name: airgap-serve.service
        enabled: true
        daemon_reload: "{{ _airgap_served_unit is changed }}"
        state: "{{ 'restarted' if _airgap_stale | select('changed') | list else 'started' }}"
      vars:
        _airgap_stale: ["{{ _airgap_copied_program }}", "{{ _airgap_served_bundles }}", "{{ _airgap_served_keys }}", "{{ _airgap_served_unit }}"]

    - name: Wait for the server
      ansible.builtin.wait_for:
        port: "{{ _airgap_port | int }}"
        timeout: 30
