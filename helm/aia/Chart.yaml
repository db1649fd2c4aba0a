apiVersion: v2
name: aia
description: AïA Safety Builder, a black-box audit of chatbots that teenagers use
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
