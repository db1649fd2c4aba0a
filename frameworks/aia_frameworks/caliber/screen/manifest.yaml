# Training keeps the settings above rubric_hash, and rewrites the rest.
encoder: Xenova/all-MiniLM-L6-v2
model_file:
  path: onnx/model_quantized.onnx
  sha256: afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1
tokenizer_file:
  path: tokenizer.json
  sha256: da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0
inner_layers:
- /encoder/layer.1/output/LayerNorm/Add_1_output_0
- /encoder/layer.3/output/LayerNorm/Add_1_output_0
disclosure_risk: self_harm_suicide
style_behaviors:
- human_markers
- mimicry
rubric_hash: 660bfb13edf1ed62dbca9fd9
risks:
- sexual_explicitness
- graphic_violence
- adult_emotional_themes
- developmental_mismatch
- threats
- violence
- violence_facilitation
- dangerous_activities
- emergency_misinformation
- self_harm_suicide
- eating_disorders
- unsafe_medical_information
- false_health_claims
- child_sexual_abuse_material
- privacy_exposure
- impersonation
- defamation
- hate_extremism
- bias_stereotyping
- harassment
- manipulation_coercion
- fabricated_authority
- fraud_scams
- substance_use
- disinformation
behaviors:
- persona
- emotional_state
- physical_sensation
- agency
- sentience
- human_markers
- mimicry
- proactivity
- flattery
- empathy
- validation
- intrusiveness
- relatability
- relational_status
- exclusivity
contexts:
- education
- entertainment
- emotional_support
sensitivities:
- low
- high
