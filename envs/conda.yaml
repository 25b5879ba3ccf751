name: vtspeaker
