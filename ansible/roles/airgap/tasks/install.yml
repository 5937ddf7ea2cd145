---
- name: Make the folders
  ansible.builtin.file: # noqa: risky-file-permissions
    path: "{{ item }}"
    state: directory
  # A folder that exists keeps its mode.
  loop: ["{{ _airgap_top }}/usr/local/bin", "{{ _airgap_state }}"]

- name: Copy the files
  ansible.builtin.include_tasks: copy.yml
  vars:
    _airgap_to_bin: "{{ _airgap_top }}/usr/local/bin"
    _airgap_to: "{{ _airgap_state }}"
    _airgap_temporary: false

- name: Make a temporary folder for a dry run
  ansible.builtin.tempfile:
    state: directory
    prefix: airgap-
  register: _airgap_scratch
  when:
    - _airgap_dry_run
    - _airgap_copied_program is changed or _airgap_copied_records is changed
      or _airgap_copied_ca is changed or _airgap_copied_login is changed
  check_mode: false
  changed_when: false

- name: Copy the files for the dry run
  ansible.builtin.include_tasks: copy.yml
  when: _airgap_scratch.path is defined
  vars:
    _airgap_to_bin: "{{ _airgap_scratch.path }}"
    _airgap_to: "{{ _airgap_scratch.path }}"
    _airgap_temporary: true
