---
# Ansible checks the argument specs itself only from 2.11 on.
- name: See that the variables are complete
  ansible.builtin.assert:
    that:
      - airgap_binary is defined
      - airgap_bundle is defined
      - airgap_registry is defined
      - airgap_root | length > 0
      - not airgap_serve_host or airgap_serve_host in ansible_play_hosts_all
    fail_msg: Set airgap_binary, airgap_bundle and airgap_registry. An airgap_serve_host must be a host of the play.
    quiet: true

# ansible_check_mode follows the command line alone, and not a play's or a role's check_mode.
- name: See whether this is a dry run, which skips this task
  ansible.builtin.command:
    argv: ["{{ airgap_controller_binary }}", version]
  delegate_to: localhost
  run_once: true # noqa: run-once[task]
  become: false
  vars:
    ansible_become: false
  register: _airgap_probe
  changed_when: false

- name: Work on the controller
  ansible.builtin.import_tasks: controller.yml

- name: Work on the node
  block:
    - name: Install the program and its inputs
      ansible.builtin.import_tasks: install.yml

    - name: Serve the bundle
      ansible.builtin.import_tasks: serve.yml
      when: inventory_hostname == airgap_serve_host

    - name: Configure and check the runtime
      ansible.builtin.import_tasks: runtime.yml
      when: airgap_runtime != 'none'
  always:
    - name: Remove the dry run's temporary folder
      ansible.builtin.file:
        path: "{{ _airgap_scratch.path }}"
        state: absent
      when: _airgap_scratch.path is defined
      check_mode: false
      changed_when: false
      diff: false
