from .builder import *
from .context import Context as Context
from .context import global_context as global_context
from .instructions import *
from .module import *
from .transforms import *
from .types import *
from .values import *
