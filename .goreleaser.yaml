version: 2
project_name: weatherwake

before:
  hooks:
    - packaging/prepare.sh

builds:
  - &build
    id: linux-amd64
    main: ./cmd/weatherwake
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64]
    hooks:
      post: packaging/mcpb/pack.sh "{{ .Path }}" {{ .Version }} {{ .Os }} {{ .Arch }}
  - <<: *build
    id: others
    targets: [linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    skip: '{{ isEnvSet "ONLY_LINUX_AMD64" }}'

archives:
  - name_template: "weatherwake_v{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - NOTICE
      - CHANGELOG.md
      - { src: packaging/alerts.yml, strip_parent: true }
      - { src: build/licences, dst: licences }
      - { src: "build/aliases/{{ .Os }}/*", strip_parent: true }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The WeatherWake Authors
    homepage: https://github.com/weatherwake/weatherwake
    license: Apache-2.0
    section: net
    description: |
      Park a condition on the weather, and hear when the forecast meets it
      A worker watches forecasts, and tells a program or a phone.
    dependencies: [adduser, ca-certificates]
    contents:
      - { type: symlink, src: weatherwake, dst: /usr/bin/weatherwake-mcp }
      - { type: symlink, src: weatherwake, dst: /usr/bin/weatherwake-worker }
      - { type: symlink, src: weatherwake, dst: /usr/bin/weatherwake-receiver }
      - { src: packaging/deb/weatherwake.service, dst: /lib/systemd/system/weatherwake.service }
      - { src: packaging/alerts.yml, dst: /usr/share/weatherwake/alerts.yml }
      - { src: .env.example, dst: /usr/share/weatherwake/env.example }
      - { src: LICENSE, dst: /usr/share/doc/weatherwake/copyright }
      - { src: NOTICE, dst: /usr/share/doc/weatherwake/NOTICE }
      - { type: tree, src: build/licences, dst: /usr/share/doc/weatherwake/licences }
    scripts:
      postinstall: packaging/deb/postinst
      preremove: packaging/deb/prerm
      postremove: packaging/deb/postrm

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.mcpb

changelog:
  disable: true
