---
- name: Copy to the node
  check_mode: "{{ _airgap_dry_run and not _airgap_temporary }}"
  diff: false
  block:
    - name: Copy the program
      ansible.builtin.copy:
        src: "{{ airgap_binary }}"
        dest: "{{ _airgap_to_bin }}/airgap"
        mode: "0755"
      register: _airgap_copied_program
      changed_when: _airgap_copied_program is changed and not _airgap_temporary

    - name: Copy the bundles' records
      ansible.builtin.copy:
        content: "{{ _airgap_records.results[item].stdout }}\n"
        dest: "{{ _airgap_to }}/record-{{ item + 1 }}.json"
        mode: "0644"
      loop: "{{ range(_airgap_bundles | length) | list }}"
      register: _airgap_copied_records
      changed_when: _airgap_copied_records is changed and not _airgap_temporary

    - name: Copy the registry's CA
      ansible.builtin.copy:
        src: "{{ airgap_ca_file }}"
        dest: "{{ _airgap_to }}/ca.crt"
        mode: "0644"
      when: airgap_ca_file | default('', true) | length > 0
      register: _airgap_copied_ca
      changed_when: _airgap_copied_ca is changed and not _airgap_temporary

    - name: Copy the login for pulls, and none for other registries
      ansible.builtin.copy:
        content: "{{ {'auths': _airgap_logins | selectattr('key', 'match', _airgap_key) | list | items2dict} | to_json }}\n"
        dest: "{{ _airgap_to }}/pull-auth.json"
        mode: "0600"
      vars:
        _airgap_logins: "{{ (lookup('file', airgap_pull_authfile) | from_json).auths | dict2items }}"
        _airgap_key: "(https?://)?{{ _airgap_host | regex_escape }}(/|$)"
      when: airgap_pull_authfile | default('', true) | length > 0
      register: _airgap_copied_login
      changed_when: _airgap_copied_login is changed and not _airgap_temporary
      no_log: true
