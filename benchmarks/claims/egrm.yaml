# The study behind the table of claims in docs/egrm.md, cut to what two CPU cores can do in an hour.
images: pictures
splits: {train: 0, dev: 0}
sarcasm:
  candidates: 4
  table1: [sc_mts, blip, sc_r3, egrm, egrm_wo_cs, egrm_wo_tag, egrm_wo_s, egrm_wo_gi, sarcastic]
