# Laid over yardstick.yaml: conditions that no system's training has seen.
name: unseen
conditions:
  - name: recorded noise
    enrol: &recorded
      snr: 8
      noise:
        - data/noise/air-conditioner.flac
        - data/noise/airport.flac
        - data/noise/boat.flac
        - data/noise/copier.flac
        - data/noise/crowd.flac
        - data/noise/street.flac
    test: *recorded
  - {name: "0", enrol: {snr: 0}, test: {snr: 0}}
  - {name: clean against 8 dB, test: {snr: 8}}
  - {name: 5 s test, test: {seconds: 5}}
