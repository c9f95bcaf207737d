"""What figures call the methods, estimators, keys and models. One not listed goes by its name.

A dagger marks what is beyond the paper.
"""

from ..curves.naming import TUNED_KEY

_METHODS = {
    "amp": "AMP",
    "langevin": "Algorithm 1",
    "limit": "closed-form limit†",
    "online_sgd": "online SGD",
    "sgd_limit": "SGD's limit†",
    "sir": "SIR",
    "save": "SAVE",
    "smoothed_sgd": "smoothed SGD",
    "warm_start": "warm start",
    "sgd": "SGD",
}
_ESTIMATORS = {
    "average": "time average",
    "first_order": "first order",
    "second_order": "second order",
    "last": "last iterate",
    "best_last": "best last iterate†",
    "drift_average": "drift average†",
    "auto": "auto†",
}
_LINKS = {"square_gaussian": "t²·exp(−t²)"}
_KEYS = {"eps": "ε", "lr": "η", "batch_size": "batch"}
_KEYS_WITH_VALUES = {
    ("start", "theory"): "start at 1/√d",
    ("start", "random"): "random start",
    ("batch_size", "auto"): "sampled",
    ("first", "limit"): "from the limit†",
    ("lr", "best"): "best rate†",
    ("lazy", "true"): "lazy",
    ("lazy", "false"): "stored",
    ("sampling", "fresh"): "fresh data",
    ("sampling", "sign_control"): "sign control",
}
_ALWAYS_NAMED = {"langevin": ["batch_size"], "online_sgd": ["lr"], "warm_start": ["first"]}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def of_method(name: str) -> str:
    return _METHODS.get(name, name.replace("_", " "))


def of_estimator(name: str) -> str:
    return _ESTIMATORS.get(name, name)


def always_named(method: str) -> set[str]:
    """Return the keys that a legend names even where all of a method's curves agree in them."""
    return {TUNED_KEY, *_ALWAYS_NAMED.get(method, ())}


def of_key_alone(key: str) -> str:
    return _KEYS.get(key, key)


def of_key(key: str, value: str) -> str:
    """Return the words for one key of a curve, with its value."""
    value = value.replace(" * ", "·")
    if key == TUNED_KEY:
        return "tuned"
    if (key, value) in _KEYS_WITH_VALUES:
        return _KEYS_WITH_VALUES[key, value]
    return f"{of_key_alone(key)} = {value}"


def of_model(name: str, link: str, k: int) -> str:
    """Name a built-in model."""
    if name == "single_index":
        return f"single-index, {of_link(link, k)}"
    return f"{name.replace('_', ' ').replace('pca', 'PCA')}, k = {k:.0f}"


def of_link(link: str, k: int) -> str:
    if link == "hermite":
        return "h" + f"{k:.0f}".translate(_SUBSCRIPTS)
    return _LINKS.get(link, link)
