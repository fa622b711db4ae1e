# Every setting, with its default. This text can be saved as params.yaml.

# Your recordings and their transcripts.
corpus:
  # The corpus folder.
  dir: data/demo
  # The list of transcripts, relative to the corpus folder, or a pattern such as lists/ru_*.txt. Set
  # it if there are several versions of the list. null reads every list.
  metadata: null
  # The folder of clips, relative to the corpus folder. Set it if there are several copies.
  audio_dir: null
  # What each column of the metadata holds, such as [id, speaker, text]. null detects it. raw is a
  # transcript that is used only where text is empty.
  columns: null
  # The language code for rows that don't name one, such as uk or cs.
  language: ru
  # Ids of clips to leave out on purpose. They don't count as rejects.
  exclude: []
  # A file of such ids, one on each line, with # comments. The default file may be absent.
  exclude_file: exclude.txt
  # Shorter clips are rejected.
  min_seconds: 0.3
  # Longer clips are rejected without being decoded.
  max_seconds: 180.0
  # A clip with fewer phones than this in each second of sound is rejected. 0 keeps all.
  min_phones_per_second: 1.0
  # A clip with more phones than this in each second is rejected.
  max_phones_per_second: 50.0
  # A clip is flagged, and kept, when more than this share of its samples is clipped.
  max_clipped: 0.005
  # Reduce the echo in the recordings of speakers who have much of it. null means true.
  dereverberate: true
  # The stage fails when it rejects more than this share of the rows.
  max_rejected: 0.2
  # Share of the sentences that is held out for validation.
  val_share: 0.04
  # Share of the sentences that is held out for evaluation.
  test_share: 0.065
  # Most sentences to hold out for validation.
  max_val: 200
  # Most sentences to hold out for evaluation.
  max_test: 100
  # folders makes each folder of clips a speaker, and one merges all speakers. auto takes the
  # speakers that the rows or the layout name, and otherwise finds them by comparing voices.
  speakers: auto
  # Whether a name and a colon before a text are a speaker's label, which is not spoken. null
  # accepts labels such as spk_0, and accepts names only if nearly every row has one.
  speaker_labels: null

# How transcripts, and later the voice's input, are read.
text:
  # Your own stresses and spellings. The default file may be absent.
  lexicon: lexicon.txt
  # Whether a + stands before or after the stressed vowel. auto finds out from the text.
  plus_marks: auto

# Finding each phoneme in its recording.
align:
  # auto takes mfa if it is installed, else builtin. estimate is for smoke tests only.
  backend: auto
  # Aligners learn from this much audio, chosen by hash, and then align every clip.
  train_minutes: 40.0
  # A trained aligner is kept until more than this share of the clips that it learned from, and more
  # than one, have changed. 0 trains a new one after any change to them.
  max_changed: 0.1
  # The stage fails when it leaves out more than this share of the clips.
  max_failed: 0.2
  # A clip is a suspect when its score is this many robust deviations below the median.
  suspect_deviations: 5.0
  # suspects.csv lists every suspect, and at least this many of the worst clips.
  list_worst: 15
  # Your own folder of TextGrids, for the textgrids backend.
  textgrids: null
  # The least share of a clip's phones that a grid in another phone set must match.
  min_match: 0.7
  # The Montreal Forced Aligner.
  mfa:
    # The mfa program. By default the one from `kokoro install-mfa`, else the one on PATH.
    program: null
    # A pretrained model's name, such as russian_mfa, or its .zip. By default one is fitted to the
    # corpus.
    acoustic_model: null
    # The pretrained model's dictionary, by name or path. Words it lacks get our pronunciation.
    dictionary: null
    # Passes of the first training step. MFA needs at least 11. With under 30 minutes of speech the
    # shipped model is adapted instead, unless this or triphone_iterations is changed.
    monophone_iterations: 20
    # Passes of the second training step: at least 11, or 0 to skip it.
    triphone_iterations: 15
    # How widely the first search for a clip's alignment looks.
    beam: 10
    # The wider beam with which a clip is tried again before it is left out.
    retry_beam: 400

# The mel spectrogram. By default it is HiFi-GAN's, with eight more bands above 8 kHz.
audio:
  # Recordings are resampled to this rate, and the voice speaks at it.
  sample_rate: 22050
  # FFT size, in samples.
  n_fft: 1024
  # Length of the Hann window, in samples; at most n_fft.
  win_length: 1024
  # Samples from one frame to the next; less than win_length.
  hop_length: 256
  # Number of Slaney mel bands.
  n_mels: 88
  # Bottom of the lowest band, in Hz.
  fmin: 0.0
  # Top of the highest band, in Hz; at most half of sample_rate.
  fmax: 10877.0

# Trimming, levelling and pitch tracking.
features:
  # A clip's edges count as silence this many dB below its loudest part; null trims nothing.
  trim_db: 40.0
  # Seconds kept before and after the speech, so that weak consonants survive.
  trim_margin: 0.1
  # Each clip's speech is brought to this RMS level in dBFS; null keeps the recorded level.
  level_db: -23.0
  # pyin is librosa's tracker, which is many times slower.
  pitch_tracker: autocorrelation
  # Lowest pitch looked for, in Hz. The default range suits low and high voices alike.
  pitch_min: 50.0
  # Highest pitch looked for, in Hz; at least twice pitch_min.
  pitch_max: 650.0
  # The stage fails if it must leave out more than this share of the aligned clips.
  max_lost: 0.2

# The acoustic network.
model:
  # tiny for tests, small for a CPU, base for a GPU or Apple Silicon.
  preset: small
  # parallel makes all frames at once; autoregressive makes them in turn, up to a stop token.
  decoder: parallel
  # Dropout in the encoder and the prosody predictors, which overfit first.
  dropout: 0.15
  # Frames that the autoregressive decoder makes in one step.
  reduction: 2
  # The stop token's probability at which it ends a sentence. Saved in the voice.
  stop_threshold: 0.5

# Training the acoustic model. Changing any key starts a new run, unless train.resume is set. A
# number left as auto is fitted to the corpus and the device, and `kokoro plan` shows it.
train:
  # The base learning rate, which is reached at the end of warm-up. It means the same for muon and
  # for adamw.
  lr: auto
  # The number of passes over the training clips.
  epochs: auto
  # End the run after this many steps, even in the middle of an epoch. The learning rate's schedule
  # is shortened to fit. null sets no limit.
  max_steps: null
  # The random seed for the first weights, the order of the batches and dropout.
  seed: 0
  # Continue a run even if its settings or data differ. Give auto for the latest run, or a folder,
  # or a checkpoint.
  resume: null
  # The weights that the run starts from: the path of a trained voice, shipped for the base voice,
  # or null for random weights. auto, which `kokoro init` writes, takes the base voice if the corpus
  # has under an hour of speech and the `model` and `audio` settings fit that voice.
  fine_tune: null
  # cpu, mps, cuda or cuda:N. auto takes CUDA if it is there, then MPS, then the CPU.
  device: auto
  # The number of training processes on this machine. Use one for each GPU.
  processes: 1
  # Fill each batch up to max_frames. If this is false, each batch has batch_size clips.
  dynamic_batching: true
  # The most frames in a batch, padding included. auto fits it to the corpus. null takes the
  # device's limit: 2,000 on a CPU, 12,000 on MPS and 24,000 on CUDA.
  max_frames: auto
  # A batch with fewer clips than this also takes longer clips, as far as max_frames allows.
  min_batch_size: 4
  # The most clips in a batch. null means 32 on a CPU, 16 on MPS and 96 on CUDA.
  max_batch_size: null
  # The number of clips in a batch when dynamic_batching is false.
  batch_size: 8
  # A clip with more frames than this is split at a pause. null means 1,800 on MPS and 2,600
  # elsewhere.
  max_clip_frames: null
  # The number of batches whose gradients each process adds up for one step.
  accumulate: 1
  # Keep the features in memory after the first read, if they fit in half of the free memory.
  memory_cache: true
  # muon updates the matrices of the network's blocks and leaves the other weights to adamw. lamb
  # suits very large batches. auto is muon, but a resumed run keeps its optimiser.
  optimizer: auto
  # Whether to use fused AdamW. auto uses it on CUDA and on a CPU. try also uses it on MPS. force
  # fails where it can't run.
  fused: auto
  # The weight decay of matrices. Biases, norms and embeddings get none.
  weight_decay: 0.05
  # How the learning rate changes after warm-up: one_cycle or inverse_sqrt.
  schedule: one_cycle
  # The number of steps of linear warm-up. It is cut to a tenth of the run if it is longer.
  warmup_steps: auto
  # The one-cycle peak, as a multiple of lr.
  peak_factor: 2.0
  # The share of the run at which the peak comes.
  peak_at: 0.2
  # The encoder's rate, as a multiple of the decoder's.
  encoder_lr_scale: 1.0
  # The prosody predictors' rate, as a multiple of the decoder's.
  predictor_lr_scale: 1.0
  # The decay of the moving average (EMA) of the weights. The average is validated and becomes the
  # voice. 0 turns it off.
  ema_decay: 0.99
  # Mixed precision: off, bf16 or fp16. auto uses it on CUDA and on a CPU with bf16 instructions.
  # profile times each kind and takes the fastest.
  amp: auto
  # The number of batches on which each kind is timed when amp is profile.
  profile_amp_batches: 10
  # Recompute activations in the backward pass. This saves memory and costs time.
  gradient_checkpointing: false
  # Compile the network's blocks with torch.compile.
  compile: false
  # Weight of the duration loss. The mel loss has a weight of 1.
  duration_loss_weight: 0.3
  # Weight of the pitch loss.
  pitch_loss_weight: 0.15
  # Weight of the voicing loss.
  voicing_loss_weight: 0.15
  # Weight of the energy loss.
  energy_loss_weight: 0.15
  # Weight of the autoregressive decoder's stop loss.
  stop_token_loss_weight: 0.01
  # Weight of a clip's last step within the stop loss.
  stop_token_pos_weight: 17.0
  # The number of epochs between validations. 0 turns validation off.
  validation_interval: 1
  # Stop after this many validations without a better loss. 0 never stops early.
  patience: 10
  # The greatest gradient norm of the whole network.
  clip_norm: 1.5
  # The greatest gradient norm of each group of layers, applied before train.clip_norm.
  group_clip:
    # The limit for the linear layers into and out of each part of the network.
    projections: 20.0
    # The limit for the self-attention layers.
    attention: 4.0
    # The limit for the decoder's feed-forward layers.
    decoder_feed_forward: 3.0
    # The limit for the encoder's feed-forward layers.
    encoder_feed_forward: 8.0
    # The limit for the layer that predicts the autoregressive decoder's stop token.
    stop_head: 0.5
  # A gradient norm counts as exploding when it is above both a multiple of its moving average and a
  # floor.
  explosion:
    # An exploding norm is more than this many times the moving average.
    factor: 3.0
    # The weight of earlier steps in the moving average.
    smoothing: 0.95
    # The moving average is used after this many steps. Before that, only the floor counts.
    after_steps: 100
    # The floor at the first step.
    first_floor: 200.0
    # The floor after warm-up.
    floor: 10.0
    # An exploding step is clipped to this norm.
    clip_norm: 0.3
  # This many non-finite steps in a row roll the run back to its last checkpoint.
  max_skips: 5
  # Rollbacks, each halving the rate, before the run gives up.
  max_rollbacks: 3
  # Fail if more than this share of the clips is too long and has no pause to split at.
  max_lost: 0.2
  # The number of epochs between checkpoints. The last epoch is always saved.
  save_every: 1
  # Also save during an epoch when this many minutes have passed. 0 turns that off.
  save_minutes: 10.0
  # How many of the newest checkpoints to keep, besides the best one and the milestones. auto keeps
  # three during the run, and only the last one and the milestones afterwards.
  keep_last: auto
  # Epochs whose checkpoints are always saved and kept.
  milestones: []
  # Log a histogram of each weight after every epoch.
  log_histograms: false
  # Log the network's graph.
  log_graph: false
  # Record a profiler trace of this many steps in profiler_logs/.
  profile_steps: 0
  # After each epoch, print predicted and true duration statistics and mask counts.
  verbose: false

# How mel frames become a waveform.
vocoder:
  # blend comes trained. neural trains it further on your corpus. pulse and griffin_lim have no
  # weights. hifigan needs a generator in vocoder.path.
  kind: blend
  # A HiFi-GAN generator, or a blend or neural vocoder that you have trained or tuned.
  path: null
  # How far blend, pulse and neural sharpen onsets and formants, which a predicted mel blurs.
  sharpening: 1.0
  # Passes in which pulse and neural pull their output toward the mel.
  refinements: 3
  # Passes of Griffin-Lim's phase search.
  griffin_lim_iterations: 48

# Training or tuning the blend vocoder. No key of the train section affects it.
vocoder_train:
  # tiny for tests, small for a CPU, base for a GPU or Apple Silicon.
  preset: small
  # The base learning rate. The one-cycle peak is twice as high.
  lr: auto
  # Passes over the training clips.
  epochs: auto
  # Decides the first weights, the order of batches and the noise.
  seed: 0
  # Continue a run whose settings or data differ: auto (the latest), a folder or a checkpoint.
  resume: null
  # auto (CUDA, else MPS, else CPU), cpu, mps, cuda or cuda:N.
  device: auto
  # Processes to start on this machine, one for each GPU.
  processes: 1
  # Segments of 64 frames in a batch. null is the most: 8 on a CPU, 16 on MPS, 64 on CUDA.
  batch_size: auto
  # Mixed precision for the network, as train.amp. The filters always run in fp32.
  amp: auto
  # A voice or a vocoder's file. The pipeline adapts that vocoder to this corpus.
  fine_tune: null

# Scoring the voice on sentences that it has not trained on.
evaluate:
  # Which held-out clips are spoken. Tune on val, and report test.
  split: test
  # How many clips are spoken in each language. They are chosen by a hash of the text.
  max_sentences: 24
  # A Whisper model's Hugging Face name or folder. null leaves CER and WER out.
  recognizer: openai/whisper-small
  # Clips decoded together. With whisper-small each adds up to 0.15 GB.
  recognizer_batch: 8
  # Where the recogniser runs: auto (CUDA, else MPS, else CPU), cpu, mps, cuda or cuda:N.
  device: auto
  # Also transcribe the vocoded recordings, to see how many errors the vocoder causes.
  transcribe_vocoded: false
  # Estimate the sound quality with DNSMOS.
  dnsmos: true
  # Also estimate the sound quality with Distill-MOS. null follows dnsmos.
  distill_mos: null
  # Measure how much the voice sounds like its speaker, with Resemblyzer.
  speaker_similarity: true
  # Also speak eight fixed sentences: questions, numbers, homographs, one word, very long.
  hard_sentences: true
  # Also speak 16 fixed everyday sentences, which the report grades. null follows hard_sentences.
  everyday_sentences: null
  # How many sentences of each language are also spoken by speakers who never recorded it.
  cross_sentences: 12
  # A text file of your own sentences, one per line. They get their own scores.
  own_sentences: null

# The report and the thresholds of its checklist.
analyze:
  # How many sentences of each group get audio players on the page.
  sentences: 24
  # How many clips get players in each ranking: by loss, and by alignment score.
  suspects: 6
  # Steps over which losses are averaged. A short run gets shorter windows.
  window: 200
  # Warn if the last validation mel loss is above the best by more than this share.
  val_rise_warn: 0.02
  # Warn if the validation mel loss exceeds the training one by more than this.
  gap_warn: 0.08
  # Fail if the validation mel loss exceeds the training one by more than this.
  gap_fail: 0.2
  # Warn if validation minus training mel loss is below this.
  gap_low_warn: -0.15
  # Warn if more than this share of steps had their gradient clipped.
  clipped_warn: 0.2
  # Fail above this share.
  clipped_fail: 0.4
  # A gradient norm above this is a spike.
  spike_norm: 5.0
  # Warn at more spikes than this after the first tenth of the run.
  spikes_warn: 3
  # Fail at more than this.
  spikes_fail: 10
  # Warn if the validation stop loss is more than this multiple of the mel loss.
  stop_ratio_warn: 0.5
  # Warn if the validation mel loss rises by more than this after the peak learning rate.
  peak_rise_warn: 0.02
  # Warn if the averaged training loss climbs above its earlier low by more than this share.
  setback_warn: 0.2
  # Fail above this share.
  setback_fail: 0.5
  # Warn if more than this share of steps were skipped as non-finite.
  skipped_warn: 0.01
  # Fail above this share.
  skipped_fail: 0.1
  # A clip is suspect if its loss is this many robust deviations above its split's median.
  outlier_deviations: 5.0
  # Warn if the voice's character error rate is more than this above the recordings'.
  cer_warn: 0.02
  # Fail above this.
  cer_fail: 0.25
  # Warn if the vocoder alone lowers the recordings' Distill-MOS or DNSMOS by more than this.
  vocoder_warn: 0.3
  # Warn if the voice's Distill-MOS or DNSMOS is more than this below the recordings'.
  quality_warn: 0.2
  # Fail above this.
  quality_fail: 1.0
  # Warn if the voice's speaker similarity is more than this below the recordings'.
  likeness_warn: 0.04
  # Fail above this.
  likeness_fail: 0.2
  # Warn if the pitch spreads of the voice and the recordings differ by more than this share.
  liveliness_warn: 0.15
  # Fail above this share.
  liveliness_fail: 0.5
  # Warn if the run took less than this share of the steps that its corpus needs.
  steps_warn: 0.6
  # Warn if, in a quarter of the clips, the noise is less than this many dB below the speech.
  snr_warn: 25.0
  # Warn if the recordings' own Distill-MOS or DNSMOS is below this.
  recordings_warn: 3.3
  # Warn if the recordings' own character error rate is above this.
  misheard_warn: 0.15
  # Warn if more than this share of the clips was rejected, or lost on the way to training.
  lost_warn: 0.05
  # How many clips get players in each list: left out, flagged, and doubtful transcripts.
  flagged: 100
  # Transcribe every clip with evaluate.recognizer, and list those that differ from the text.
  check_transcripts: false
  # A transcript is doubtful if the recogniser disagrees on more than this share of it.
  mismatch_warn: 0.15
  # List the transcripts' words whose stress was a guess.
  guesses: true
  # The licence to state in the model card, as Hugging Face names it, such as cc-by-4.0.
  license: null

# The folders that the stages write. They are relative to the working directory.
paths:
  # Where validate_corpus writes the table of accepted clips, and the lists of problems.
  manifest: data/manifest
  # Where mfa_align writes the TextGrids and their table.
  alignments: data/alignments
  # Where extract_features writes the feature files and their index.
  features: data/features
  # The model folder: the voice, its checkpoints and its TensorBoard logs. The folders with _vocoder
  # and _run added to this name hold the vocoder and the run that DVC caches.
  model: models/kokoro_russian
  # Where evaluate writes the audio and the scores of the test sentences.
  evaluation: reports/evaluation
  # Where analyze writes its reports.
  reports: reports
  # Each stage's metrics, their summary for DVC, and the curves for `dvc plots`.
  metrics: metrics
  # Caches and unfinished runs. Git ignores this folder, and all experiments share it.
  work: .kokoro

# The number of worker processes in the first three stages. 0 uses every core. Changing it reruns
# nothing.
jobs: 0
