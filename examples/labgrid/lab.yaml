# A place with a serial port, a switched socket, and a USB-SD-Mux from which the machine boots.
targets:
  main:
    resources:
      RemotePlace:
        name: !template $LG_PLACE
    drivers:
      SerialDriver: {}
      NetworkPowerDriver: {}
      USBSDMuxDriver: {}
      USBStorageDriver: {}
