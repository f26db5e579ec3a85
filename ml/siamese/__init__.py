"""The models of Patil and Agrawal, "Auto Grader for Short Answer Questions".

Only `networks`, `network_grader` and `training` import torch.
"""

KNN = "knn"
LSTM_MANHATTAN = "lstm-manhattan"
CNN_MANHATTAN = "cnn-bilstm-manhattan"
LSTM_ATTENTION = "lstm-attention"
HYBRID = "hybrid"

NETWORKS = (LSTM_MANHATTAN, CNN_MANHATTAN, LSTM_ATTENTION, HYBRID)
MODELS = (KNN, *NETWORKS)

EPOCHS = 50
